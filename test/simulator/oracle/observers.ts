import type { Api } from '../system.ts';
import { checkGrants, observeApprovalOutcome, recordDecision } from './approvals.ts';
import type { Call, Oracle } from './oracle.ts';
import { findReachedCap, recordUsage } from './usage.ts';

type Observer<Method> = Method extends (input: infer Input) => Promise<infer Result>
  ? (oracle: Oracle, input: NonNullable<Input>, result: Result, call: Call) => void
  : never;
type Observers = { [Group in keyof Api]?: { [Name in keyof Api[Group]]?: Observer<Api[Group][Name]> } };

function recordClaim(oracle: Oracle, ref: string, fence: number, { principal, isConcurrent }: Call): void {
  const earlier = oracle.ledger.claims.get(ref) ?? { fence: -1, agent: principal };
  if ((fence === earlier.fence && principal !== earlier.agent) || (fence < earlier.fence && !isConcurrent))
    oracle.report(
      'single-holder',
      `${principal} got fence ${fence} of ${ref} after ${earlier.agent} got ${earlier.fence}`,
    );
  if (fence >= earlier.fence) oracle.ledger.claims.set(ref, { fence, agent: principal });
}

function checkFence(oracle: Oracle, input: { ref: string; fence?: number | undefined }, _: unknown, call: Call): void {
  const latestFence = oracle.ledger.claims.get(input.ref)?.fence ?? 0;
  if (input.fence !== undefined && input.fence < latestFence && !call.isConcurrent)
    oracle.report(
      'superseded-handle-refused',
      `${call.name} on ${input.ref} accepted fence ${input.fence} after fence ${latestFence} was issued`,
    );
}

function markWakeTaken(oracle: Oracle, wakeId: string): void {
  const wake = oracle.ledger.wakes.get(wakeId);
  if (wake) oracle.checkNotStopped(wake.agent, `began ${wakeId}`);
  if (wake) wake.isTaken = true;
}

/** After these the product may give a session another turn before the relay reports the end of the first. */
function forgetTurns({ ledger }: Oracle, { name }: { name: string }): void {
  for (const [session, turn] of ledger.runningTurns) if (turn.agent === name) ledger.runningTurns.delete(session);
}

const observers: Observers = {
  messages: {
    post(oracle, { room, text, author, project = 'default' }, { id, routing }, { principal }) {
      if (id === null) return;
      const { ledger } = oracle;
      const isFromAgent = principal !== 'owner';
      const sender = isFromAgent ? principal : (author ?? 'owner');
      const sentAtMs = oracle.getNowMs();
      ledger.messages.set(id, { author: sender, room, project, atMs: sentAtMs });
      if (!isFromAgent && routing.mode === 'one-of-us') ledger.electionAnswers.set(id, null);
      const mention = /^@(\w+)/.exec(text)?.[1];
      // `chain-cap` in the result tells the sender that this agent will not be woken for the message.
      const waiting = routing.waiting.filter(({ reason }) => reason !== 'chain-cap');
      const recipients = [...routing.woken, ...waiting.map(({ agent }) => agent)];
      const addressee = isFromAgent ? recipients.find((name) => name === mention) : null;
      if (text.endsWith('?') && addressee !== undefined)
        ledger.requests.push({ id, sender, addressee, room, project, sentAtMs, isDismissed: false });
    },
    send(oracle, { to, text, project = 'default' }, { id }, { principal: sender }) {
      const { ledger } = oracle;
      const addressee = ledger.sessionAgents.get(to) ?? to;
      const sentAtMs = oracle.getNowMs();
      ledger.messages.set(id, { author: sender, room: null, project, atMs: sentAtMs });
      ledger.directMessages.push({ author: sender, recipient: addressee, atMs: sentAtMs });
      if (!text.endsWith('?') || ['owner', 'steering', sender].includes(addressee)) return;
      ledger.requests.push({ id, sender, addressee, room: null, project, sentAtMs, isDismissed: false });
    },
    reply(oracle, { id, anyway }, result, { principal }) {
      const { messages, directMessages, electionAnswers } = oracle.ledger;
      const original = messages.get(id);
      if (original?.room === null)
        directMessages.push({ author: principal, recipient: original.author, atMs: oracle.getNowMs() });
      if (result.id === null || anyway || !electionAnswers.has(id)) return;
      const firstAuthor = electionAnswers.get(id) ?? principal;
      if (firstAuthor !== principal)
        oracle.report('single-answer', `${firstAuthor} and ${principal} both answered ${id}`);
      electionAnswers.set(id, firstAuthor);
    },
  },
  elections: {
    dismiss({ ledger }, { messageId }, { applied }) {
      const message = ledger.messages.get(messageId);
      // A dismissal covers the other lines that the author had written in that room.
      for (const request of ledger.requests)
        if (applied && request.sender === message?.author && request.room === message.room) request.isDismissed = true;
    },
  },
  wakes: { ack: (oracle, { id }, { status }) => status === 'taken' && markWakeTaken(oracle, id) },
  sessions: {
    start: ({ ledger }, _, { session }, { principal }) => ledger.sessionAgents.set(session, principal),
    list({ ledger }, _, { sessions }) {
      for (const { id, agent } of sessions) ledger.sessionAgents.set(id, agent);
    },
  },
  agents: {
    stop(oracle, input, _, { isConcurrent }) {
      forgetTurns(oracle, input);
      if (!isConcurrent) oracle.ledger.stoppedAgents.add(input.name);
    },
    update(oracle, input) {
      forgetTurns(oracle, input);
      if (input.projects) oracle.ledger.movedAgents.add(input.name);
    },
    remove: ({ ledger }, { name }) => ledger.removedAgents.add(name),
  },
  approvals: {
    list({ ledger }, _, { approvals }) {
      for (const { id, notice } of approvals) Object.assign(ledger.approvals.get(id) ?? {}, { noticeId: notice });
    },
    decide: (oracle, { id, decision }, { wasTurnWaiting }) => recordDecision(oracle, id, decision, wasTurnWaiting),
    revoke: ({ ledger }, { id }) => Object.assign(ledger.approvals.get(id) ?? {}, { isRevoked: true }),
  },
  chief: { set: ({ ledger }, { agent }) => agent && ledger.chiefAgents.add(agent) },
  projects: {
    pause(oracle, { project = 'default' }, _, { isConcurrent }) {
      if (!isConcurrent && !oracle.ledger.pausedAtMs.has(project))
        oracle.ledger.pausedAtMs.set(project, oracle.getNowMs());
    },
  },
  policy: {
    set({ ledger }, { project = 'default', values }, _, { isConcurrent }) {
      for (const [key, value] of Object.entries(values))
        if (key.endsWith('PerDay') && typeof value === 'number' && !isConcurrent)
          ledger.turnLimits.set(`${project} ${key}`, value);
    },
  },
  relay: {
    requestApproval: (oracle, { kind, subject }, { id, outcome }, call) =>
      id !== null && observeApprovalOutcome(oracle, id, outcome, call, `${kind} ${subject}`),
    getApproval: (oracle, { id }, { outcome }, call) => observeApprovalOutcome(oracle, id, outcome, call),
    begin(oracle, _, { order }, { isConcurrent }) {
      if (!order) return;
      const wake = oracle.ledger.wakes.get(order.wake.id);
      const capKey = findReachedCap(oracle, order.wake.id);
      if (capKey && !wake?.isTaken) oracle.report('cap-holds', `${order.wake.id} began at ${capKey}`);
      if (wake && !isConcurrent) checkGrants(oracle, wake.agent, order.grants);
      const { runningTurns, sessionAgents } = oracle.ledger;
      const { id: wakeId, session } = order.wake;
      const running = runningTurns.get(session);
      // endsAtMs is at most 5 minutes ahead, because after that the product may have timed the turn out.
      if (running && running.wakeId !== wakeId && oracle.getNowMs() < running.endsAtMs)
        oracle.report('single-turn', `${session} began ${wakeId} while ${running.wakeId} was running`);
      const endsAtMs = oracle.getNowMs() + Math.min(order.capMs, 300_000);
      runningTurns.set(session, { wakeId, agent: sessionAgents.get(session) ?? '', endsAtMs });
      markWakeTaken(oracle, wakeId);
    },
    finish(oracle, { wake, text, usage }, _, { isConcurrent }) {
      recordUsage(oracle, wake, usage ? usage.inputTokens + usage.outputTokens : 0, isConcurrent);
      Object.assign(oracle.ledger.turnTokens.get(wake) ?? {}, { isFinal: true });
      const { runningTurns, finalTexts, wakes } = oracle.ledger;
      for (const [session, turn] of runningTurns) if (turn.wakeId === wake) runningTurns.delete(session);
      if (text) finalTexts.push({ author: wakes.get(wake)?.agent ?? '', text });
    },
  },
  launches: {
    list({ ledger }, _, { launches }) {
      ledger.launches = launches;
    },
    cancel(oracle, { id }, _, { isConcurrent }) {
      const { launches } = oracle.ledger;
      const session = launches.find((launch) => launch.id === id)?.session;
      const latest = launches.find((launch) => launch.session === session);
      if (latest && latest.id !== id && !isConcurrent)
        oracle.report(
          'superseded-handle-refused',
          `launches.cancel accepted ${id} after ${latest.id} (${latest.state}) replaced it for ${session}`,
        );
    },
  },
  items: {
    create: (oracle, { title }, { ref }) => oracle.observeIdentity(ref, title),
    claim: (oracle, { ref }, { fence }, call) => recordClaim(oracle, ref, fence, call),
    next: (oracle, _, { item }, call) => item && recordClaim(oracle, item.ref, item.fence, call),
    report: checkFence,
    note: checkFence,
    release: checkFence,
    land: checkFence,
    get(oracle, _, { ref, blocked, notes }) {
      oracle.ledger.blockTexts.set(ref, blocked);
      for (const { author, text, at } of notes) {
        const writers = oracle.ledger.writers.get(Date.parse(at)) ?? ['a timer'];
        if ((author === 'owner' || /\bby (the )?owner\b/.test(text)) && !writers.includes('owner'))
          oracle.report('true-principal', `${ref} has the note "${author}: ${text}" at ${at}, caused by ${writers}`);
      }
    },
  },
  notices: {
    list(oracle, _, { notices }) {
      const { questions } = oracle.ledger;
      for (const notice of notices) {
        const { id, text, cause, awaitsAnswer, at } = notice;
        oracle.observeIdentity(`notice ${id}`, `the ${cause} notice of ${at}`);
        if (cause === 'mail') oracle.checkTextIntact(`notice ${id}`, JSON.stringify(notice));
        if (awaitsAnswer && !questions.has(id)) questions.set(id, { text, answerCount: 0 });
      }
    },
    answer(oracle, { text }, { id, unblocked }, { isConcurrent }) {
      for (const [approvalId, { noticeId }] of oracle.ledger.approvals)
        if (noticeId === id)
          recordDecision(oracle, approvalId, { yes: 'once', always: 'always' }[text] ?? 'deny', false);
      const question = oracle.ledger.questions.get(id);
      if (!question) return;
      if (++question.answerCount > 1) oracle.report('single-answer', `Notice ${id} accepted a second answer`);
      const blockText = unblocked && oracle.ledger.blockTexts.get(unblocked);
      if (blockText && !isConcurrent && !question.text.includes(blockText.slice(0, 40)))
        oracle.report(
          'answer-matches-question',
          `The answer to notice ${id} ("${question.text}") cleared the block "${blockText}" of ${unblocked}`,
        );
    },
  },
};

/** Updates the ledger with a successful call, and checks the invariants that its result can violate. */
export function observeResult(oracle: Oracle, call: Call, result: object): void {
  const [group = '', name = ''] = call.name.split('.');
  type UntypedObservers = Record<string, Record<string, (...parameters: unknown[]) => void>>;
  (observers as UntypedObservers)[group]?.[name]?.(oracle, call.input, result, call);
}
