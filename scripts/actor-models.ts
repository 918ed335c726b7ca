import { createApproval, decisions, transitionApproval } from '../src/domain/approvals/state.ts';
import { createRun, transitionRun } from '../src/domain/chief/state.ts';
import { createElection, transitionElection } from '../src/domain/elections/state.ts';
import { createOpenItem, transitionItem } from '../src/domain/items/state.ts';
import { createLanding, transitionLanding } from '../src/domain/landings/state.ts';
import { transitionLaunch } from '../src/domain/launches/state.ts';
import { transitionDelivery } from '../src/domain/notices/state.ts';
import { createObligation, transitionObligation } from '../src/domain/obligations/state.ts';
import { createQuestion, transitionQuestion } from '../src/domain/questions/state.ts';
import { transitionRequest } from '../src/domain/requests/state.ts';
import { createSession, transitionSession } from '../src/domain/sessions/state.ts';
import { createDispatchedTurn, transitionTurn } from '../src/domain/turns/state.ts';
import { exploreStates, initialContext, type StateGraph } from './state-graph.ts';

const { nowMs } = initialContext;
const deadlineAtMs = nowMs + 60_000;
const ids = { projectId: 1, agentId: 1, sessionId: 'ses_1' };
const graceEnd = { graceEndsAtMs: 0 };
const noPayload = [{}];
const pauses = [{ isPaused: false }, { isPaused: true }];
const progresses = [{ kind: 'unsent' }, { kind: 'sent', atMs: nowMs }, { kind: 'stopped' }] as const;

function exploreQuestion(): StateGraph {
  const subject = { projectId: 1, kind: 'block', noticeId: 1, itemId: 1, obligationId: null, summary: '?' } as const;
  return exploreStates({
    directory: 'questions',
    transition: transitionQuestion,
    initialStates: [createQuestion(subject, initialContext)],
    events: { answer: [{ text: 'yes' }], withdraw: noPayload, timeout: noPayload },
  });
}

function exploreApproval(): StateGraph {
  return exploreStates({
    directory: 'approvals',
    transition: transitionApproval,
    initialStates: (['command', 'question'] as const).map((kind) =>
      createApproval({ ...ids, kind, subject: 'npm ci', detail: kind === 'command' ? 'in /repo' : null }, nowMs),
    ),
    events: {
      repeat: [{ sessionId: 'ses_1' }],
      decide: decisions.flatMap((decision) => [true, false].map((isAwaited) => ({ decision, isAwaited }))),
      answer: [{ text: 'Staging.' }],
      use: noPayload,
      revoke: noPayload,
      withdraw: noPayload,
      timeout: noPayload,
    },
  });
}

function exploreRequest(): StateGraph {
  return exploreStates({
    directory: 'requests',
    transition: transitionRequest,
    initialStates: [true, false].map((needsResponse) => ({
      ...{ ...ids, id: 'req_1', messageId: 'msg_1', kind: 'message' as const, needsResponse, author: 'owner' },
      ...{ isQuiet: false, roomId: null, itemId: null, byteCount: 1, createdAtMs: nowMs, acceptedAtMs: null },
      ...{ isStranded: false, status: 'queued' as const, deadlineAtMs, wakeId: null, turnId: null },
    })),
    events: {
      assign: [{ wakeId: 'wak_1' }],
      inject: noPayload,
      accept: [{ turnId: 'wak_1' }],
      requeue: noPayload,
      answer: noPayload,
      withdraw: noPayload,
      'fail-delivery': [{ reason: 'its agent was removed' }],
      'end-turn': (['ended', 'suspended'] as const).map((cause) => ({ ending: { cause }, sessionId: 'ses_1' })),
      'resume-project': noPayload,
      timeout: [{ blockedUntilMs: 0 }],
    },
  });
}

function exploreTurn(): StateGraph {
  const contents = { ...ids, id: 'wak_1', messageIds: ['msg_1'], backlogIds: [], moreBacklog: false, cursors: {} };
  return exploreStates({
    directory: 'turns',
    transition: transitionTurn,
    initialStates: [createDispatchedTurn(contents, 'stream', initialContext)],
    events: {
      resend: pauses.map((pause) => ({ ...pause, route: 'stream', reason: 'reconnected' }) as const),
      'postpone-resend': [{ untilMs: deadlineAtMs }],
      'record-result': [{ failure: undefined }, { failure: 'HTTP 500' }],
      'start-process': noPayload,
      acknowledge: [
        { isEmpty: false, activeTurnId: undefined },
        { isEmpty: false, activeTurnId: 'wak_0' },
        { isEmpty: true, activeTurnId: undefined },
      ],
      join: [{ messageIds: ['msg_2'] }],
      progress: noPayload,
      conclude: [false, true].map((owesResponse) => ({ owesResponse, hasSettled: false })),
      stop: [{}, { isAgentStop: true }],
      halt: [{ cause: 'shared-cap' }],
      'record-usage': [{ itemId: null, usage: null }],
      'await-approval': [{ approvalId: 1, isQuietHours: false }],
      'settle-approval': [{ approvalId: 1, outcome: { status: 'denied', reason: 'The owner denied this.' } }],
      end: [{ cause: 'ended' }, { cause: 'crashed' }],
      timeout: pauses.map((pause) => ({ ...pause, ...graceEnd, route: 'stream' }) as const),
    },
  });
}

function exploreElection(): StateGraph {
  const candidate = { id: 1, name: 'coder', availability: 'free' } as const;
  const terms = {
    ...{
      id: 'msg_1',
      projectId: 1,
      roomId: 1,
      author: 'owner',
      route: 'one-of-us' as const,
      oneAnswer: true,
      follows: null,
    },
    ...{ lineIds: ['msg_1'], lineup: [1], waitingOn: [1] },
  } as const;
  const facts = progresses.map((progress) => ({
    ...graceEnd,
    candidates: [candidate],
    progress: new Map([[1, progress]]),
    isPaused: false,
  }));
  return exploreStates({
    directory: 'elections',
    transition: transitionElection,
    initialStates: [createElection(terms, undefined, initialContext)],
    events: {
      'add-line': [{ messageId: 'msg_2' }],
      queue: [{ behind: candidate }],
      'drop-agent': [{ agentId: 1, reason: 'it declined' }],
      'resume-project': noPayload,
      'extend-lease': [{ agentName: 'coder' }],
      settle: ['msg_3', null].map((answerId) => ({ settledIds: ['msg_1'], answerId, by: candidate })),
      review: [...facts, { ...graceEnd, candidates: [], progress: new Map(), isPaused: false }],
      timeout: [...facts, { ...graceEnd, candidates: [], progress: new Map(), isPaused: false }],
    },
  });
}

function exploreSession(): StateGraph {
  const holding = { projectId: 1, expiresAtMs: nowMs, isWakeWithheld: false };
  return exploreStates({
    directory: 'sessions',
    transition: transitionSession,
    initialStates: [createSession('ses_1', 1, {}, nowMs)],
    events: {
      record: [{ facts: {} }],
      activity: noPayload,
      progress: [{}, { keepsPark: true }],
      'restart-idle-clock': [{}, { unparks: true }],
      park: [{ reason: 'CI', onItemId: null }],
      suspend: (['overloaded', 'billing'] as const).map((kind) => ({ cause: { kind, message: kind }, projectId: 1 })),
      resume: noPayload,
      close: [{ status: 'ended' }, { status: 'terminated' }],
      timeout: [[], [holding]].map((holdings) => ({ ...graceEnd, holdings, holdsItems: holdings.length > 0 })),
    },
  });
}

function exploreItem(): StateGraph {
  const content = { title: 'Task', body: '', priority: 1, accept: null, documentIds: [], frozen: false };
  const agent = { id: 1, name: 'coder', perItem: false };
  return exploreStates({
    directory: 'items',
    transition: transitionItem,
    initialStates: [createOpenItem(1, content, 'owner', nowMs)],
    events: {
      edit: [{ changes: { frozen: true } }],
      'count-dependencies': [{ waitingOn: 1 }],
      assign: [{ agentId: 1 }],
      invite: [{ agent, invitationId: 'msg_1' }],
      'withdraw-invitation': noPayload,
      'fail-invitation': [{ agentName: 'coder' }],
      claim: [{ agent, sessionId: 'ses_1' }],
      release: [{ reason: 'its session ended', isFailure: true }],
      block: [{ question: '?', source: 'holder' }],
      unblock: [{ wakesHolder: true }],
      finish: [{ status: 'done' }, { status: 'cancelled' }],
      reopen: noPayload,
      'report-outcome': [{ text: 'Done.' }],
      'await-review': noPayload,
      timeout: progresses.map((progress) => ({ ...graceEnd, agentName: 'coder', progress, isPaused: false })),
    },
  });
}

function exploreLanding(): StateGraph {
  const pullRequest = { branch: 'wb-1', mergedAtMs: null, mergeCommit: null, queueEntry: null, removedFor: null };
  const readings = (['open', 'merged', 'closed'] as const).map((state) => ({
    kind: 'read' as const,
    pullRequest: { ...pullRequest, createdAtMs: nowMs, state, isArmed: false },
  }));
  return exploreStates({
    directory: 'landings',
    transition: transitionLanding,
    initialStates: [createLanding({ ...ids, itemId: 1, pullRequest: null }, initialContext)],
    events: {
      merge: [{ commit: null }],
      fail: [{ reason: 'The check failed.', output: '' }],
      withdraw: noPayload,
      'end-item-turn': noPayload,
      'remove-worktree': noPayload,
      timeout: [undefined, ...readings].map((reading) => ({
        ...graceEnd,
        reading,
        branch: 'wb-1',
        reviewReason: null,
      })),
    },
  });
}

function exploreLaunch(): StateGraph {
  const fields = { ...ids, id: 'lau_1', machineId: 1, reason: null, createdAtMs: nowMs };
  return exploreStates({
    directory: 'launches',
    transition: transitionLaunch,
    initialStates: [{ ...fields, status: 'queued', deadlineAtMs, closedAtMs: null }],
    events: {
      advance: (['assigned', 'launching', 'awaiting-registration'] as const).map((status) => ({
        status,
        reason: null,
      })),
      close: (['succeeded', 'failed', 'cancelled'] as const).map((status) => ({ status, reason: null })),
      cancel: [{ isSuperseded: false }, { isSuperseded: true }],
      timeout: [graceEnd],
    },
  });
}

function exploreDelivery(): StateGraph {
  const fields = {
    id: 'del_1',
    channelId: 'cha_1',
    noticeIds: [1],
    line: null,
    inDoubt: false,
    sentPartCount: 0,
    queuedAtMs: nowMs,
  };
  const results = [
    { kind: 'accepted', restMs: 0 },
    { kind: 'retry', cause: 'HTTP 503' },
    { kind: 'refused', cause: 'HTTP 404' },
  ] as const;
  return exploreStates({
    directory: 'notices',
    transition: transitionDelivery,
    initialStates: [{ ...fields, status: 'pending', deadlineAtMs, error: null }],
    events: {
      'begin-attempt': noPayload,
      'finish-attempt': results.map((result) => ({ result, wasInDoubt: false })),
      'remove-notices': [{ noticeIds: [1] }],
      'dead-letter': [{ error: 'HTTP 503' }],
      retry: noPayload,
    },
  });
}

function exploreObligation(): StateGraph {
  return exploreStates({
    directory: 'obligations',
    transition: transitionObligation,
    initialStates: [createObligation({ ...ids, kind: 'outcome', subject: 'WB-1', itemIds: [1] }, nowMs)],
    events: {
      'add-evidence': [{ author: 'coder', text: 'Done.' }],
      'update-cause': [{ changes: {} }],
      postpone: [{ revision: 0, untilMs: deadlineAtMs, reason: 'deferred' }],
      'record-decision': [{ by: 'chief', action: 'defer', note: '' }],
      'inform-owner': [{ heard: 'asked' }],
      'await-effect-of-answer': noPayload,
      'remove-item': [{ itemId: 1, resolution: 'cancelled' }],
      resolve: [{ resolution: 'accepted' }],
    },
  });
}

function exploreChiefRun(): StateGraph {
  const subject = { projectId: 1, generation: 1, offers: [], targets: [] };
  return exploreStates({
    directory: 'chief',
    transition: transitionRun,
    initialStates: (['agent', 'model'] as const).map((brain) => createRun({ ...subject, brain }, nowMs, 60_000)),
    events: {
      'wake-brain': [{ messageId: 'msg_1', isHeld: false }],
      'mark-uncertain': [{ error: 'The model timed out.' }],
      decide: [undefined, 'An action was not offered.'].map((breach) => ({ verdicts: [], breach })),
      abort: (['failed', 'superseded'] as const).map((status) => ({ status, error: 'The chief was replaced.' })),
      timeout: [undefined, ...progresses].map((progress) => ({ ...graceEnd, progress })),
    },
  });
}

/** By actor name. */
export const stateGraphs: Readonly<Record<string, StateGraph>> = {
  Question: exploreQuestion(),
  Approval: exploreApproval(),
  Request: exploreRequest(),
  Turn: exploreTurn(),
  Election: exploreElection(),
  Session: exploreSession(),
  Item: exploreItem(),
  Landing: exploreLanding(),
  Launch: exploreLaunch(),
  Delivery: exploreDelivery(),
  Obligation: exploreObligation(),
  'Chief run': exploreChiefRun(),
};
