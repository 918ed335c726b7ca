import { createId } from '../../common/ids.ts';
import { Topic } from '../../db/announcements.ts';
import type { Transaction } from '../../db/transaction.ts';
import { insertRow } from '../../runtime/unit-of-work.ts';
import { reserveTurn } from '../agents/budget.ts';
import type { Agent } from '../agents/lock.ts';
import { getWakeRoute } from '../agents/lock.ts';
import { addStreamHost } from '../agents/stream-hosts.ts';
import { updateAgent } from '../agents/table.ts';
import { filterRequestsWithinShare } from '../budgets/held-mail.ts';
import type { Mail } from '../messages/queries.ts';
import { readMail, readMailRows, toMail } from '../messages/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { getProjectById } from '../projects/queries.ts';
import { loadRequests, sendRequestEvents } from '../requests/actor.ts';
import type { MailRequest } from '../requests/state.ts';
import { recordSessionFacts, sendSessionEvent } from '../sessions/actor.ts';
import type { Session } from '../sessions/state.ts';
import { listWakeRequests, sendTurnEvent } from './actor.ts';
import { chooseBacklog, takeUnreadLines } from './backlog.ts';
import type { Turn } from './state.ts';
import { createDispatchedTurn, isAwaitingAcknowledgement, isHookWake } from './state.ts';
import { turnTable } from './table.ts';
import type { Attempt } from './wake-attempts.ts';

/** What an agent receives. Its id and contents are fixed when it is first sent. */
export interface Wake {
  id: string;
  project: string;
  session: string;
  messages: Mail[];
  backlog: Mail[];
  /** There are more unread lines than one wake shows. */
  moreBacklog: boolean;
}

export interface Destination {
  readonly agent: Agent;
  readonly session: Session;
  readonly project: Project;
  /** Whether this session also takes the mail that names no session. */
  readonly takesAgentMail: boolean;
}

/** Both are keyed by the wake's id. */
export const wakeForStream: Topic<{ agentId: number; wake: Wake }> = new Topic('wake-for-stream');
export const wakeForWebhook: Topic = new Topic('wake-for-webhook');

/** Mail beyond these waits for the next wake. */
const messagesMax = 1_000;
const wakeBytesMax = 8 * 2 ** 20;

/** A hook's reply has room for few messages and no backlog, and in the middle of a turn it costs no budget. */
export interface HookLimits {
  readonly messagesMax: number;
  readonly isFree: boolean;
}

/** Gathers a session's queued requests into one wake, and reserves the turn that it will cost. */
export async function createTurn(tx: Transaction, destination: Destination, hook?: HookLimits): Promise<Wake> {
  const { agent, session, project } = destination;
  const requests = await selectRequests(tx, destination, hook?.messagesMax ?? messagesMax);
  const messageIds = requests.map(({ messageId }) => messageId);
  const [rows, unread] = await Promise.all([
    readMailRows(tx, messageIds),
    hook ? [] : takeUnreadLines(tx, agent.id, project),
  ]);
  const { lines, cursors, more } = chooseBacklog(unread, new Set(messageIds), project.policy['mail.backlogMessages']);
  const quietIds = new Set(requests.filter(({ isQuiet }) => isQuiet).map(({ messageId }) => messageId));
  const waking = rows.filter(({ id }) => !quietIds.has(id));

  const wake: Wake = {
    id: createId('wak', tx.nowMs),
    project: project.name,
    session: session.id,
    messages: waking.map(toMail),
    backlog: [...lines, ...rows.filter(({ id }) => quietIds.has(id))].map(toMail),
    moreBacklog: more,
  };
  const contents = {
    ...{ id: wake.id, projectId: project.id, agentId: agent.id, sessionId: session.id, moreBacklog: more, cursors },
    ...{ messageIds: wake.messages.map(({ id }) => id), backlogIds: wake.backlog.map(({ id }) => id) },
  };
  const turn = createDispatchedTurn(contents, hook ? 'hook' : getWakeRoute(agent), {
    nowMs: tx.nowMs,
    policy: project.policy,
  });
  agent.loaded.turns.push(insertRow(tx, turnTable, turn));
  await sendRequestEvents(tx, requests, { type: 'assign', wakeId: turn.id });

  // The chief has a separate budget, so that reviews continue after the daily turn budget is exhausted.
  if (session.purpose !== 'chief' && !hook?.isFree) reserveTurn(tx, agent, project);
  updateAgent(tx, agent, { chainId: waking.at(-1)?.chainId ?? null, chainJoinedAtMs: tx.nowMs });
  if (!hook) await recordSessionFacts(tx, session, { wokenAtMs: tx.nowMs });
  return wake;
}

async function selectRequests(
  tx: Transaction,
  { agent, session, project, takesAgentMail }: Destination,
  countMax: number,
): Promise<MailRequest[]> {
  const queued = (await loadRequests(tx, agent, countMax)).filter(
    ({ status, projectId, sessionId }) =>
      status === 'queued' &&
      projectId === project.id &&
      (sessionId === null ? takesAgentMail : sessionId === session.id),
  );
  const waking = await filterRequestsWithinShare(
    tx,
    agent,
    queued.filter(({ isQuiet }) => !isQuiet),
  );
  // A plain command has only its output to answer with, so it gets one conversation at a time.
  const getConversation = ({ roomId, author }: MailRequest): string | number => roomId ?? author;
  const isIncluded = (request: MailRequest): boolean =>
    session.surface !== 'exec' || getConversation(request) === getConversation(waking[0] ?? request);
  let byteCount = 0;
  return [...waking.filter(isIncluded), ...queued.filter(({ isQuiet }) => isQuiet)]
    .slice(0, countMax)
    .filter((request) => {
      byteCount += request.byteCount;
      return byteCount <= wakeBytesMax;
    });
}

export async function loadWakePayload(tx: Transaction, turn: Turn): Promise<Wake> {
  const [project, messages, backlog] = await Promise.all([
    getProjectById(tx, turn.projectId),
    readMail(tx, turn.messageIds),
    readMail(tx, turn.backlogIds),
  ]);
  return {
    id: turn.id,
    project: project.name,
    session: turn.sessionId,
    messages,
    backlog,
    moreBacklog: turn.moreBacklog,
  };
}

/** Has the wake sent once this transaction commits. */
export function transmitWake(tx: Transaction, agent: Agent, wake: Wake): void {
  if (getWakeRoute(agent) === 'webhook') tx.announce(wakeForWebhook, wake.id);
  for (const processId of agent.streamHosts)
    tx.announce(wakeForStream, wake.id, { processId, detail: { agentId: agent.id, wake } });
}

/** The wakes that a stream or a webhook has yet to deliver, oldest first. */
function listOutstandingTurns(agent: Agent): Turn[] {
  const isOutstanding = (turn: Turn): boolean =>
    !isHookWake(turn) && listWakeRequests(agent, turn).some(({ status }) => status === 'assigned');
  return agent.openTurns.filter((turn) => turn.status !== 'stopping' && isOutstanding(turn));
}

/** A stream buffers only a few full wakes, so each further `wakeBytesMax` follows one `mail.retrySeconds` later. */
async function resendInBatches(
  tx: Transaction,
  agent: Agent,
  turns: readonly Turn[],
  reason: Attempt['reason'],
): Promise<void> {
  let byteCount = 0;
  for (const turn of turns) {
    const { paused, policy } = await getProjectById(tx, turn.projectId);
    const delayMs = Math.floor(byteCount / wakeBytesMax) * getDurationMs(policy, 'mail.retrySeconds');
    for (const request of listWakeRequests(agent, turn)) byteCount += request.byteCount;
    await sendTurnEvent(
      tx,
      turn,
      delayMs > 0
        ? { type: 'postpone-resend', untilMs: tx.nowMs + delayMs }
        : { type: 'resend', route: getWakeRoute(agent), reason, isPaused: paused },
    );
  }
}

/** Starts a new round of attempts on the agent's unacknowledged wakes, in one project or in all. */
export function resendWakes(tx: Transaction, agent: Agent, projectId?: number): Promise<void> {
  const turns = agent.openTurns.filter(
    (turn) =>
      turn.status !== 'stopping' &&
      isAwaitingAcknowledgement(turn) &&
      !isHookWake(turn) &&
      turn.projectId === (projectId ?? turn.projectId),
  );
  return resendInBatches(tx, agent, turns, 'resent');
}

/** Sends the retries that a pause held back. */
export function resendOverdueWakes(tx: Transaction, agent: Agent): Promise<void> {
  const turns = listOutstandingTurns(agent).filter(({ retryAtMs }) => retryAtMs !== null && retryAtMs <= tx.nowMs);
  return resendInBatches(tx, agent, turns, 'not acknowledged');
}

/** A stream has opened. Nothing written to an earlier one counts as delivered, so every outstanding wake is sent again. */
export async function registerStream(tx: Transaction, agent: Agent, processId: number): Promise<void> {
  addStreamHost(tx, agent, processId);
  const turns = listOutstandingTurns(agent);
  await resendInBatches(tx, agent, turns, 'reconnected');
  // With nothing outstanding, its silence on the last connection no longer counts against it.
  const silentSessions = turns.length === 0 ? agent.sessions.filter(({ wokenAtMs }) => wokenAtMs !== null) : [];
  for (const session of silentSessions) await sendSessionEvent(tx, session, { type: 'activity' });
}
