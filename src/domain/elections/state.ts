import { toIsoTimestamp } from '../../common/time.ts';
import type { Route } from '../messages/routes.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Progress, WithdrawRequests } from '../requests/state.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';
import type { Candidate } from './lineup.ts';
import { buildLineup, limitRecipients } from './lineup.ts';

export interface ElectionLogEntry {
  readonly at: string;
  readonly kind: 'asked' | 'queued' | 'lost' | 'room-woken' | 'answered' | 'dismissed' | 'unanswered';
  readonly text: string;
}

export interface ElectionTerms {
  /** The id of its first message. */
  readonly id: string;
  readonly projectId: number;
  readonly roomId: number;
  readonly author: string;
  readonly route: Route;
  readonly oneAnswer: boolean;
  /** The message that its first holder was already working on for this author. */
  readonly follows: string | null;
  /** The first message, and the lines that its author added. */
  readonly lineIds: readonly string[];
  readonly lineup: readonly number[];
  /** The agents who could still answer: the holder of the lease, the named ones, or the whole room. */
  readonly waitingOn: readonly number[];
}

interface ElectionFields extends ElectionTerms {
  /** The agents who have held the lease, in order. */
  readonly tried: readonly number[];
  readonly events: readonly ElectionLogEntry[];
  /** When the agents in `waitingOn` were asked. */
  readonly askedAtMs: number;
}

/**
 * The wait for an answer to a person's message, on any route. `broadcast`: the lineup ran out and the whole room was
 * asked. `escalated`: nobody answered and the owner was told; a late answer still counts.
 */
export type Election = ElectionFields &
  (
    | { readonly status: 'pending' | 'broadcast'; readonly deadlineAtMs: number; readonly closedAtMs: null }
    | {
        readonly status: 'answered' | 'dismissed' | 'escalated';
        readonly deadlineAtMs: null;
        readonly closedAtMs: number;
      }
  );

type OpenElection = Extract<Election, { closedAtMs: null }>;

/** What a review needs to know of the room. */
export interface ElectionFacts {
  readonly candidates: readonly Candidate[];
  /** For each agent in `waitingOn` that is still in the room. */
  readonly progress: ReadonlyMap<number, Progress>;
  readonly isPaused: boolean;
  readonly graceEndsAtMs: number;
}

export interface Responder {
  /** Null for nobody in particular. */
  readonly id: number | null;
  readonly name: string;
}

export type ElectionEvent =
  | { readonly type: 'add-line'; readonly messageId: string }
  | { readonly type: 'queue'; readonly behind: Candidate }
  /** Stops waiting on one agent. A review follows. */
  | { readonly type: 'drop-agent'; readonly agentId: number; readonly reason: string }
  /** The agent was interrupted, and gets one more lease. */
  | { readonly type: 'extend-lease'; readonly agentName: string }
  | { readonly type: 'resume-project' }
  /** `answerId` is null for "needs no answer". */
  | {
      readonly type: 'settle';
      readonly settledIds: readonly string[];
      readonly answerId: string | null;
      readonly by: Responder;
    }
  | ({ readonly type: 'review' | 'timeout' } & ElectionFacts);

export type ElectionEffect =
  | { readonly type: 'ask-agents'; readonly messageIds: readonly string[]; readonly agentIds: readonly number[] }
  | { readonly type: 'post-system-line'; readonly election: Election; readonly text: string }
  | { readonly type: 'election-escalated'; readonly election: Election }
  | { readonly type: 'election-answered'; readonly election: Election; readonly answererId: number | null }
  | { readonly type: 'open-follow-up-election'; readonly election: Election };

type Result = Transition<Election, ElectionEffect | WithdrawRequests>;
type Timing = Pick<TransitionContext, 'nowMs' | 'policy'>;

/** How often an election is reviewed during a pause. `resume-project` brings its deadline forward. */
const pausedReviewMs = 3_600_000;

export function createElection(
  terms: ElectionTerms,
  logText: string | undefined,
  { nowMs, policy }: Timing,
): OpenElection {
  return {
    ...terms,
    status: 'pending',
    tried: terms.route === 'one-of-us' ? terms.waitingOn : [],
    events: logText === undefined ? [] : [{ at: toIsoTimestamp(nowMs), kind: 'asked', text: logText }],
    askedAtMs: nowMs,
    deadlineAtMs: nowMs + getDurationMs(policy, 'routing.leaseSeconds'),
    closedAtMs: null,
  };
}

export function transitionElection(election: Election, event: ElectionEvent, context: TransitionContext): Result {
  const { nowMs, policy } = context;
  if (event.type === 'settle' && !isSettled(election)) return settleElection(election, event, context);
  if (election.closedAtMs !== null || event.type === 'settle')
    return rejectEvent(`The election of "${election.id}"`, election, event);

  switch (event.type) {
    case 'add-line':
      return transitionTo({ ...election, lineIds: [...election.lineIds, event.messageId] });
    case 'queue':
      return announceQueued(election, event.behind, nowMs);
    case 'drop-agent':
      return transitionTo(
        appendLog(
          { ...election, waitingOn: election.waitingOn.filter((id) => id !== event.agentId) },
          nowMs,
          'lost',
          event.reason,
        ),
      );
    case 'extend-lease': {
      const extended = { ...election, deadlineAtMs: nowMs + getDurationMs(policy, 'routing.leaseSeconds') };
      return transitionTo(
        appendLog(extended, nowMs, 'asked', `${event.agentName} was interrupted, and is asked again`),
      );
    }
    case 'resume-project': {
      const leaseEndsAtMs = nowMs + getDurationMs(policy, 'routing.leaseSeconds');
      return transitionTo({ ...election, deadlineAtMs: Math.min(election.deadlineAtMs, leaseEndsAtMs) });
    }
    case 'review':
    case 'timeout':
      return reviewElection(election, event, context);
  }
}

export function isSettled({ status }: Election): boolean {
  return status === 'answered' || status === 'dismissed';
}

/** Whether leases are still being granted from `lineup`. */
export function hasLineup(election: Election): boolean {
  return election.route === 'one-of-us' && election.status === 'pending';
}

export function getHolder(election: Election): number | undefined {
  return hasLineup(election) ? election.waitingOn[0] : undefined;
}

export function isWaitingOn(election: Election | undefined, agentId: number): election is OpenElection {
  return election?.closedAtMs === null && election.waitingOn.includes(agentId);
}

export const electionStates = ['pending', 'served', 'exhausted'] as const;

export function getPublicElectionState(election: Election): (typeof electionStates)[number] {
  if (isSettled(election)) return 'served';
  return election.status === 'pending' ? 'pending' : 'exhausted';
}

function appendLog<State extends Election>(
  election: State,
  nowMs: number,
  kind: ElectionLogEntry['kind'],
  text: string,
): State {
  return { ...election, events: [...election.events, { at: toIsoTimestamp(nowMs), kind, text }] };
}

/** Posts at most one "Queued" line per election. */
function announceQueued(election: Election, { name }: Candidate, nowMs: number): Result {
  if (election.events.some(({ kind }) => kind === 'queued')) return transitionTo(election);
  const text = `Queued: ${name} is busy, and gets this message next.`;
  return transitionTo(appendLog(election, nowMs, 'queued', `it was queued until ${name} is free`), {
    type: 'post-system-line',
    election,
    text,
  });
}

function getWindowEndMs(election: OpenElection, progress: Progress, leaseMs: number): number {
  switch (progress.kind) {
    case 'unsent':
      return election.deadlineAtMs;
    case 'sent':
      // From its own wake, however long that was queued: a later candidate never inherits a spent lease.
      return Math.max(progress.atMs, election.askedAtMs) + leaseMs;
    case 'answering':
      return progress.untilMs;
    case 'stopped':
      return 0;
  }
}

/** Each outcome has a deadline or a next actor: the next in the lineup, then the whole room, then the owner. */
function reviewElection(election: OpenElection, facts: ElectionFacts, context: Timing): Result {
  const { nowMs, policy } = context;
  const { candidates, progress, isPaused } = facts;
  const leaseMs = getDurationMs(policy, 'routing.leaseSeconds');
  const waitUntil = (deadlineAtMs: number): Result =>
    transitionTo(deadlineAtMs === election.deadlineAtMs ? election : { ...election, deadlineAtMs });

  const windowEndMs = Math.max(0, ...progress.values().map((made) => getWindowEndMs(election, made, leaseMs)));
  if (nowMs < windowEndMs) return waitUntil(windowEndMs);
  const unsent = candidates.filter(({ id }) => progress.get(id)?.kind === 'unsent');
  if (isPaused && unsent.length > 0) return waitUntil(nowMs + pausedReviewMs);

  const untriedIds = new Set(hasLineup(election) ? election.lineup.filter((id) => !election.tried.includes(id)) : []);
  const [next] = buildLineup(
    candidates.filter(({ id }) => untriedIds.has(id)),
    election.lineup,
  );
  const behind = unsent.find(({ availability }) => availability === 'busy' || availability === 'waking');
  const mayQueue = nowMs < election.askedAtMs + getDurationMs(policy, 'routing.answerMaxMinutes');
  if (behind && mayQueue && next?.availability !== 'free')
    return announceQueued({ ...election, deadlineAtMs: nowMs + leaseMs }, behind, nowMs);

  const logged = logSilence(election, facts, nowMs);
  if (next) return askAgents(logged, next, context);
  if (hasLineup(election) && candidates.length > 0) return askAgents(logged, candidates, context);

  // An agent may have missed its wake during a pause or an outage, so that time does not count.
  const excusedUntilMs = isPaused ? nowMs + pausedReviewMs : facts.graceEndsAtMs;
  if (nowMs < excusedUntilMs && progress.values().some(({ kind }) => kind !== 'stopped'))
    return waitUntil(excusedUntilMs);
  // Its requests stay open, so an agent that comes back can still answer.
  const escalated = appendLog<Election>(
    { ...logged, status: 'escalated', deadlineAtMs: null, closedAtMs: nowMs },
    nowMs,
    'unanswered',
    'nobody answered, so the room and the owner were told',
  );
  return transitionTo<Election, ElectionEffect>(
    escalated,
    { type: 'post-system-line', election, text: 'No agent answered this message. The owner has been told.' },
    { type: 'election-escalated', election: escalated },
  );
}

const silenceTexts: Readonly<Record<Progress['kind'], string>> = {
  unsent: 'could not be woken in time',
  sent: 'did not take it up in time',
  answering: 'took it up but did not answer in time',
  stopped: 'stopped without answering',
};

function logSilence(election: OpenElection, { candidates, progress }: ElectionFacts, nowMs: number): OpenElection {
  return Object.entries(silenceTexts).reduce((logged, [kind, text]) => {
    const names = candidates.filter(({ id }) => progress.get(id)?.kind === kind).map(({ name }) => name);
    return names.length > 0 ? appendLog(logged, nowMs, 'lost', `${names.join(', ')} ${text}`) : logged;
  }, election);
}

/** Gives the lease to the next candidate, or asks the room, up to `routing.agentsPerMessage` agents. */
function askAgents(election: OpenElection, next: Candidate | readonly Candidate[], { nowMs, policy }: Timing): Result {
  const candidates = [next].flat();
  const agentIds = limitRecipients(candidates, policy['routing.agentsPerMessage'], election.tried).map(({ id }) => id);
  const asked = {
    ...election,
    waitingOn: agentIds,
    askedAtMs: nowMs,
    deadlineAtMs: nowMs + getDurationMs(policy, 'routing.leaseSeconds'),
  };
  const effects: Result['effects'] = [
    // An earlier holder whose session was suspended may still have a request.
    {
      type: 'withdraw-requests',
      messageIds: election.lineIds,
      agentIds: [...new Set([...election.waitingOn, ...election.tried])],
    },
    { type: 'ask-agents', messageIds: election.lineIds, agentIds },
  ];
  if (!('id' in next))
    return {
      state: appendLog(
        { ...asked, status: 'broadcast' },
        nowMs,
        'room-woken',
        agentIds.length < candidates.length
          ? `the lineup ran out, so ${agentIds.length} of the room's ${candidates.length} agents were asked`
          : 'the lineup ran out, so the whole room was asked',
      ),
      effects,
    };

  const leased = appendLog(
    { ...asked, tried: [...election.tried, next.id] },
    nowMs,
    'asked',
    `${next.name} got the lease`,
  );
  const queued = next.availability === 'busy' ? announceQueued(leased, next, nowMs) : transitionTo(leased);
  return { state: queued.state, effects: [...queued.effects, ...effects] };
}

function settleElection(
  election: Election,
  { settledIds, answerId, by }: Extract<ElectionEvent, { type: 'settle' }>,
  context: Timing,
): Result {
  const { nowMs } = context;
  // A reply to one line of a burst also answers the lines before it.
  const answeredCount = election.lineIds.findLastIndex((id) => settledIds.includes(id)) + 1;
  const [lineIds, unseenIds] = [election.lineIds.slice(0, answeredCount), election.lineIds.slice(answeredCount)];
  const closed = { ...election, lineIds, deadlineAtMs: null, closedAtMs: nowMs };
  const state =
    answerId === null
      ? appendLog<Election>(
          { ...closed, status: 'dismissed' },
          nowMs,
          'dismissed',
          `${by.name} said that it needs no answer`,
        )
      : appendLog<Election>(
          { ...closed, status: 'answered' },
          nowMs,
          'answered',
          `${by.name} answered with ${answerId}`,
        );

  // Agents who were each asked for their own answer keep their requests.
  const agentIds = [
    ...new Set([...(election.oneAnswer ? election.waitingOn : []), ...(by.id === null ? [] : [by.id])]),
  ];
  const effects: Result['effects'][number][] = [
    { type: 'withdraw-requests', messageIds: lineIds, agentIds, answererId: by.id },
  ];
  const [firstUnseenId] = unseenIds;
  if (election.closedAtMs === null && firstUnseenId !== undefined) {
    // Lines that arrived after the wake was sent keep their requests, under an election of their own.
    const logText = `the answer to ${election.id} did not cover this line, so it was asked again`;
    const followUp = createElection({ ...election, id: firstUnseenId, lineIds: unseenIds }, logText, context);
    effects.push({
      type: 'open-follow-up-election',
      election: { ...followUp, status: election.status, tried: election.tried },
    });
  }
  if (answerId !== null) effects.push({ type: 'election-answered', election: state, answererId: by.id });
  return { state, effects };
}
