import { z } from 'zod';
import { defineOperation } from '../../runtime/operation.ts';
import { id, label, nothing, session } from '../fields.ts';
import { getDurationMs } from '../projects/policy.ts';
import { recordCallerProgress } from './operations.ts';
import { callOutcomes, closeCall, openCall } from './tool-calls.ts';

const callId = id.describe('Chosen by the agent, and unique in its session.');

export const toolCalls = {
  start: defineOperation({
    summary: 'Record that a tool call began. It is progress: it renews the turn and restarts the idle clock.',
    callers: ['agent'],
    effect: 'write',
    input: {
      callId,
      name: label,
      summary: z
        .string()
        .max(10_000)
        .default('')
        .describe('A few words, without secrets. The first 200 characters are kept.'),
      expectedMinutes: z.number().positive().optional().describe('For a long call: how much silence it explains.'),
      session,
    },
    output: nothing,
    async run(call, { expectedMinutes, ...input }) {
      const calling = await recordCallerProgress(call, input.session);
      const longestMs = getDurationMs((await call.project()).policy, 'sessions.callMinutes');
      openCall(call.tx, calling.id, {
        ...input,
        expectedMs: expectedMinutes && Math.min(expectedMinutes * 60_000, longestMs),
      });
      return {};
    },
  }),

  finish: defineOperation({
    summary: 'Record that a tool call ended.',
    callers: ['agent'],
    effect: 'write',
    input: { callId, outcome: z.enum(callOutcomes).default('succeeded'), session },
    output: nothing,
    async run(call, input) {
      closeCall(
        call.tx,
        (await recordCallerProgress(call, input.session, { keepsPark: true })).id,
        input.callId,
        input.outcome,
      );
      return {};
    },
  }),
};
