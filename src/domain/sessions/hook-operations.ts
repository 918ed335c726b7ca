import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import type { Transaction } from '../../db/transaction.ts';
import { type HookEvent, type HookReply, harnesses, hookEvents } from '../../protocol/hook.ts';
import { isOperated } from '../../protocol/surfaces.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn, lockAgent } from '../agents/lock.ts';
import { id, label, nothing, selection } from '../fields.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { confirmDigest, leaseDigest } from '../reports/digest-delivery.ts';
import type { AgentCaller } from '../tokens/queries.ts';
import { recordProgress } from '../turns/actor.ts';
import { confirmInjection, injectMail } from '../turns/injection.ts';
import { endActiveTurn } from '../turns/operations.ts';
import { buildContext } from '../turns/prompt.ts';
import { openSession, recordSessionFacts, sendSessionEvent } from './actor.ts';
import type { Session } from './state.ts';
import { mergeSelection } from './state.ts';
import { closeCall, closeOpenCalls, openCall } from './tool-calls.ts';

/** Both harnesses deliver 10,000 characters whole. */
const contextLengthMax = 9_500;
const silence: HookReply = { context: null, delivery: null };

/** A launched turn's token names its session. One that a person started is known by the harness's id, from its first hook. */
async function findHookSession(
  { tx, caller }: Call<AgentCaller>,
  agent: Agent,
  hook: HookEvent,
): Promise<Session | undefined> {
  if (caller.sessionId) return agent.sessions.find((open) => open.id === caller.sessionId);
  if (!hook.harness)
    throw new WatchbillError('invalid_input', '"harness" is required for a session that the relay did not launch.');
  const surface = `${hook.harness}-operator` as const;
  const known = agent.sessions.find((open) => open.nativeId === hook.nativeId && open.surface === surface);
  if (known || hook.event === 'session-end') return known;
  const session = openSession(tx, agent, { surface });
  await recordSessionFacts(tx, session, { nativeId: hook.nativeId });
  return session;
}

async function recordEvent(tx: Transaction, session: Session, project: Project, hook: HookEvent): Promise<void> {
  const { event, call, callIds } = hook;
  const { policy } = project;
  if (event === 'call-start' && call?.id) {
    const expectedMs = call.expectedMs && Math.min(call.expectedMs, getDurationMs(policy, 'sessions.callMinutes'));
    openCall(tx, session.id, { callId: call.id, name: call.name, summary: call.summary, expectedMs });
  }
  if (event === 'call-end' && call?.id) closeCall(tx, session.id, call.id, call.failed ? 'failed' : 'succeeded');
  if (event === 'batch-end') for (const callId of callIds ?? []) closeCall(tx, session.id, callId, 'denied');
  if (event === 'stop' || event === 'prompt') closeOpenCalls(tx, session.id);

  // Nobody answers a launched session's prompt: it is refused at once, and the turn's record says so.
  const isAsking = event === 'permission' && isOperated(session);
  const permissionBlock = isAsking
    ? ({ kind: 'prompt', tool: call?.name ?? 'a tool', grant: null, atMs: tx.nowMs } as const)
    : null;
  await recordSessionFacts(tx, session, { permissionBlock, served: mergeSelection(session.served, hook) });
  if (event === 'call-start' || event === 'call-end')
    await recordProgress(tx, session, { keepsPark: event === 'call-end' });
  else await sendSessionEvent(tx, session, { type: 'activity' });
}

async function createHookReply(
  tx: Transaction,
  agent: Agent,
  session: Session,
  { event, mayInject }: HookEvent,
): Promise<HookReply> {
  // Mail at a stop forces another turn. A launched session is resumed instead, which keeps its final text its reply.
  const isForcing = event === 'stop' && isOperated(session);
  if (!mayInject || !(isForcing || event === 'prompt' || event === 'call-end')) return silence;
  const wake = await injectMail(tx, agent, session, isForcing);
  // A report is attached only to a reply that costs no turn, or whose turn the mail has already reserved.
  const digest = wake || !isForcing ? await leaseDigest(tx, session) : undefined;
  if (!wake && !digest) return silence;
  const mail =
    wake && buildContext(wake, contextLengthMax - (digest ? digest.text.length + 2 : 0), isOperated(session));
  return {
    context: [mail, digest?.text].filter(Boolean).join('\n\n'),
    delivery: [wake?.id, digest?.id].filter(Boolean).join('+'),
  };
}

export const hooks = {
  fire: defineOperation({
    summary: 'Record a harness’s hook event, and get any mail for the session’s model.',
    callers: ['agent'],
    effect: 'write',
    input: {
      harness: z.enum(harnesses).optional(),
      nativeId: label,
      event: z.enum(hookEvents),
      call: z
        .object({
          id: id.optional(),
          name: z.string().max(500),
          summary: z.string().max(10_000),
          expectedMs: z.number().positive().optional(),
          failed: z.boolean().optional(),
        })
        .optional(),
      callIds: z.array(id).max(200).optional(),
      mayInject: z.boolean(),
      ...selection.shape,
    },
    output: z.object({ context: z.string().nullable(), delivery: id.nullable() }),
    async run(call, hook) {
      const { tx, caller } = call;
      const [agent, project] = await Promise.all([lockAgent(tx, caller.agentId), call.project()]);
      const session = await findHookSession(call, agent, hook);
      if (!session) return silence;
      if (!caller.sessionId && hook.event === 'session-end') {
        await sendSessionEvent(tx, session, { type: 'close', status: 'ended' });
        return silence;
      }
      await recordEvent(tx, session, project, hook);
      const turn = findActiveTurn(agent, session.id);
      if (turn && !caller.sessionId && hook.event === 'stop') await endActiveTurn(tx, session, turn, 'ended');
      return createHookReply(tx, agent, session, hook);
    },
  }),

  confirm: defineOperation({
    summary: 'Say that a hook’s reply was handed to the harness. Until then its mail counts as undelivered.',
    callers: ['agent'],
    effect: 'write',
    input: { delivery: id },
    output: nothing,
    async run({ tx, caller }, { delivery }) {
      const agent = await lockAgent(tx, caller.agentId);
      for (const part of delivery.split('+')) {
        await confirmInjection(tx, agent, part);
        await confirmDigest(tx, agent.sessions, part);
      }
      return {};
    },
  }),
};
