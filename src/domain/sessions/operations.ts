import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isLaunched, manifests, turnRecords, wakeAuthorities } from '../../protocol/surfaces.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgent } from '../agents/lock.ts';
import { getNextCursor, id, next, pageInput, ref, selection, session, time } from '../fields.ts';
import { isFinished } from '../items/state.ts';
import { getSandboxModes, sandboxMode } from '../machines/sandbox.ts';
import { getAccessibleItem } from '../tokens/access.ts';
import type { AgentCaller } from '../tokens/queries.ts';
import { recordProgress } from '../turns/actor.ts';
import { concludeTurn } from '../turns/responses.ts';
import { isInTurn } from '../turns/state.ts';
import { getCallingSession, openSession, sendSessionEvent } from './actor.ts';
import { findSession, listSessions } from './queries.ts';
import type { Session } from './state.ts';
import { describeTrouble, getPublicSessionState, sessionStates } from './state.ts';

/** Declares a wait and ends the turn. Returns when the wait lapses. */
export async function parkSession(
  tx: Transaction,
  agent: Agent,
  session: Session,
  reason: string,
  onItemId: number | null,
): Promise<number> {
  await sendSessionEvent(tx, session, { type: 'park', reason, onItemId });
  await concludeTurn(tx, { agent, session }, []);
  return session.deadlineAtMs ?? tx.nowMs;
}

/** The calling session, with this call counted as its progress. */
export async function recordCallerProgress(
  call: Call<AgentCaller>,
  sessionId: string | undefined,
  options?: { keepsPark: boolean },
): Promise<Session> {
  const [agent] = await Promise.all([lockAgent(call.tx, call.caller.agentId), call.project()]);
  const session = getCallingSession(call.tx, agent, sessionId);
  await recordProgress(call.tx, session, options);
  return session;
}

const manifest = z.object({
  wakeAuthority: z.enum(wakeAuthorities).describe('Who may begin a turn.'),
  idleWake: z.boolean().describe('Whether it can be woken while its process runs and is idle.'),
  messageWhenStopped: z.boolean().describe('Whether mail starts it again once its process has ended.'),
  turnRecord: z.enum(turnRecords).describe('Where the end of a turn is read from.'),
  hooks: z.boolean().describe('Whether mail reaches it in the middle of a turn.'),
});

export const sessions = {
  start: defineOperation({
    summary: 'Start another conversation of this agent, with claims and mail of its own.',
    callers: ['agent'],
    effect: 'write',
    input: {},
    output: z.object({ session: id }),
    async run({ tx, caller }) {
      return { session: openSession(tx, await lockAgent(tx, caller.agentId), { surface: 'api' }).id };
    },
  }),

  end: defineOperation({
    summary: 'End a session. It releases its claims and seats; unfinished work makes it a lost session.',
    callers: ['owner', 'agent'],
    effect: 'write',
    input: { session },
    output: z.object({ session: id, state: z.enum(sessionStates) }),
    async run({ tx, caller, confinedTo }, input) {
      const holder = caller.kind === 'agent' ? caller : await findSession(tx, input.session ?? '');
      if (!holder)
        throw new WatchbillError(
          'not_found',
          `Session "${input.session ?? ''}" was not found. See \`watchbill session list\`.`,
        );
      if ('status' in holder && holder.endedAtMs !== null)
        return { session: holder.id, state: getPublicSessionState(holder) };
      if (confinedTo !== undefined && holder.projectIds.some((projectId) => projectId !== confinedTo))
        throw new WatchbillError(
          'forbidden',
          `The agent of session "${input.session}" works in other projects too, so only the owner may end it.`,
        );
      lockBoards(tx, holder.projectIds);
      const ending = getCallingSession(tx, await lockAgent(tx, holder.agentId), input.session);
      const state = caller.kind === 'agent' ? ('ended' as const) : ('terminated' as const);
      await sendSessionEvent(tx, ending, { type: 'close', status: state });
      return { session: ending.id, state };
    },
  }),

  park: defineOperation({
    summary:
      'Declare a wait, so that silence costs no claim. It ends the turn, and lasts until the session’s next progress.',
    callers: ['agent'],
    effect: 'write',
    input: {
      reason: z.string().trim().min(1).max(500),
      item: ref.optional().describe('Wake the session when this item is finished.'),
      session,
    },
    output: z.object({ until: time.describe('When the wait lapses.') }),
    async run(call, input) {
      const { tx, caller } = call;
      const awaited = input.item === undefined ? undefined : await getAccessibleItem(call, input.item);
      if (awaited && isFinished(awaited))
        throw new WatchbillError('conflict', `${formatItemRef(awaited.id)} is ${awaited.status} already. Carry on.`);
      const parking = await recordCallerProgress(call, input.session);
      return {
        until: toIsoTimestamp(
          await parkSession(tx, await lockAgent(tx, caller.agentId), parking, input.reason, awaited?.id ?? null),
        ),
      };
    },
  }),

  list: defineOperation({
    summary: 'List the open sessions of a project’s agents.',
    callers: ['owner'],
    effect: 'read',
    input: pageInput,
    output: z.object({
      sessions: z.array(
        z.object({
          id,
          agent: z.string(),
          surface: z.string(),
          state: z.enum(sessionStates),
          inTurn: z.boolean(),
          sandbox: sandboxMode,
          parkedFor: z.string().nullable(),
          progressAt: time,
          served: selection.nullable(),
          manifest: manifest.describe('Of its surface.'),
          trouble: z.string().nullable().describe('Such as "process gone", a provider’s stop or a refused permission.'),
        }),
      ),
      next,
    }),
    async run(call, { after, limit }) {
      const rows = await listSessions(call.tx, (await call.project()).id, after, limit);
      const sandboxModes = await getSandboxModes(
        call.tx,
        rows.map(({ agentId }) => agentId),
      );
      return {
        sessions: rows.map((row) => ({
          id: row.id,
          agent: row.agent,
          surface: row.surface,
          state: getPublicSessionState(row),
          inTurn: isInTurn(row, call.tx.nowMs),
          sandbox: (isLaunched(row) && sandboxModes.get(row.agentId)) || null,
          served: row.served,
          manifest: manifests[row.surface],
          trouble: describeTrouble(row),
          parkedFor: row.parkedFor,
          progressAt: toIsoTimestamp(row.progressAtMs),
        })),
        next: getNextCursor(rows, limit, (row) => row.id),
      };
    },
  }),
};
