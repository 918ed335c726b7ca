import { z } from 'zod';
import { toNameKey } from '../common/names.ts';
import { routes } from './messages/routes.ts';
import { holdReasons } from './requests/dispatch.ts';

export const textBytesMax = 65_536;
const reservedNames = ['all', 'owner', 'steering', 'watchbill'];

/** The name of a room, a project or a person, or a reference to an agent. */
export const label = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(128, 'must be at most 128 characters')
  .regex(/^\P{Cc}*$/u, 'must be one line without control characters');

export const newAgentName = z
  .string()
  .trim()
  .max(64, 'must be at most 64 characters')
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u,
    'must be letters, digits, "_", "." and "-", starting with a letter or digit',
  )
  .refine((name) => !reservedNames.includes(toNameKey(name)), `must not be one of ${reservedNames.join(', ')}`);

export const id = z.string().trim().min(1, 'must not be empty').max(128);

export const longText = z.string().refine((value) => Buffer.byteLength(value) <= textBytesMax, {
  error: 'must be at most 64 KiB; shorten it or split it',
  params: { tooLarge: true },
});

export const text = longText.regex(/\S/, 'must not be empty');

export const webhookUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL', abort: true })
  .max(2_048)
  .refine((url) => new URL(url).username + new URL(url).password === '', 'must not hold a user name or password');

const rowIdMax = 2 ** 31 - 1;

export const rowId = z.int().min(1).max(rowIdMax);
export const time = z.iso.datetime();
export const nothing = z.object({});

export const pageInput = {
  after: z.string().max(256).default('').describe('The `next` of the previous page.'),
  limit: z.int().min(1).max(1_000).default(200),
};
export const next = z.string().nullable().describe('Pass it as `after` for the next page. Null on the last.');

/** The cursor that follows a full page. */
export function getNextCursor<Row>(rows: readonly Row[], limit: number, keyOf: (row: Row) => string): string | null {
  const last = rows[limit - 1];
  return last === undefined ? null : keyOf(last);
}

export const mail = z.object({
  id,
  room: z.string().nullable().describe('Null for direct mail.'),
  author: z.string(),
  from: z.enum(['person', 'agent', 'system']),
  text: z.string(),
  replyTo: id.nullable(),
  expectsReply: z.boolean(),
  item: z.string().nullable().describe('The item that it is about, such as WB-12.'),
  at: time,
});

export const wake = z.object({
  id,
  project: z.string(),
  session: id,
  messages: z.array(mail).describe('What the agent is woken for.'),
  backlog: z.array(mail).describe('What it has missed, for context.'),
  moreBacklog: z.boolean(),
});

export const route = z.enum(routes);
export const holdReason = z.enum(holdReasons);

export const session = id
  .optional()
  .describe('For an agent: which of its sessions is calling. By default its standing one.');

/** An item's reference, in any letter case or as a bare number. It parses to the item's id. */
export const ref = z
  .string()
  .trim()
  .regex(/^(wb-?)?\d{1,9}$/i, 'must be an item reference such as WB-12')
  .transform((typed) => Number(typed.replace(/\D/g, '')));

/** For a list that is ordered by a number. */
export const numberedPageInput = {
  ...pageInput,
  after: z
    .string()
    .regex(/^\d{0,9}$/, 'must be the "next" of the previous page')
    .default('')
    .transform(Number),
};

/** For a list that begins with its highest number. */
export const newestFirstPageInput = {
  ...numberedPageInput,
  after: numberedPageInput.after.transform((after) => after || rowIdMax),
};

export const modelUsage = z.array(
  z.object({
    purpose: z.string(),
    model: z.string(),
    calls: z.int(),
    inputTokens: z.int(),
    outputTokens: z.int(),
    dollars: z.number().describe('As far as a harness reports it.'),
  }),
);

export const readings = z.object({
  lanes: z.int().min(0).max(100_000).describe('How many sessions it will hold.'),
  freeBytes: z.number().min(0),
  load: z.number().min(0),
  cores: z.int().min(1),
});

export const secret = z
  .string()
  .trim()
  .regex(/^[!-~]{1,512}$/, 'must be a token, without spaces');

export const role = z
  .string()
  .trim()
  .max(2_000)
  .describe('What it is good at. The router matches questions against this.');

export const selection = z.object({
  model: label.optional(),
  effort: label.optional().describe('Of reasoning.'),
  contextTokens: z.number().min(0).max(1e12).optional().describe('The size of the context window.'),
});
