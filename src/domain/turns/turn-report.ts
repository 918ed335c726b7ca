import { z } from 'zod';
import { endings, maxReadingCount, stopKinds } from '../../protocol/turn.ts';
import { id, label, selection } from '../fields.ts';

const amount = z.number().min(0).max(1e15);
const tokenCounts = z.object({ inputTokens: amount, outputTokens: amount });
const epochMs = z.number().min(0).max(1e14);

export const turnUsage = z.object({
  inputTokens: amount,
  outputTokens: amount,
  dollars: amount,
  cumulative: z.array(z.enum(['tokens', 'dollars'])),
  readings: z
    .array(z.union([tokenCounts, z.object({ dollars: amount })]))
    .max(maxReadingCount)
    .optional()
    .describe('The values that the cumulative totals took during the turn, in order.'),
  turnTokens: tokenCounts.optional().describe('The sum over the turn’s model calls. At least this much is booked.'),
});

export const turnReport = z.object({
  wake: id,
  ending: z.enum(endings),
  exitCode: z
    .int()
    .min(-(2 ** 31))
    .max(2 ** 31 - 1)
    .nullable(),
  nativeId: label.nullable().describe('Null if the harness never took the prompt.'),
  lines: z.array(z.string().max(2_000)).max(100).describe('The last that it wrote.'),
  text: z.string().default(''),
  stop: z.object({ kind: z.enum(stopKinds), message: z.string(), resetsAtMs: epochMs.optional() }).optional(),
  usage: turnUsage.optional(),
  meters: z
    .array(z.object({ name: label, usedPercent: amount, resetsAtMs: epochMs.nullable() }))
    .max(20)
    .optional(),
  ...selection.shape,
  requested: selection.optional(),
  denials: z.array(z.object({ tool: z.string(), grant: z.string().nullable() })).optional(),
});
export type TurnReport = z.output<typeof turnReport>;
