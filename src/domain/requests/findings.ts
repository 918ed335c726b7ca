import { formatCount, toSingleLine } from '../../common/text.ts';
import { isLaunched, isOperated, manifests } from '../../protocol/surfaces.ts';
import { hasLimit, isReached, listLimits } from '../budgets/limits.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Detector, Finding } from '../reports/finding.ts';
import { defineRemedy } from '../reports/remedies.ts';
import type { UnreadMailRow } from '../reports/rows.ts';
import type { SessionSnapshot, Snapshot } from '../reports/snapshot.ts';
import { openCallOf } from '../sessions/findings/inactivity.ts';
import { isInTurn } from '../turns/state.ts';

interface Delivery {
  readonly state: 'terminated' | 'ended' | 'turn-in-flight' | 'failed' | 'attempt-in-flight' | 'owed' | 'queued';
  readonly words: string;
  readonly dueAtMs?: number;
}

/** The seven states, in the order in which they are tested. Only `failed` and `owed` are actionable. */
function describeDelivery(mail: UnreadMailRow, worker: SessionSnapshot | undefined, snapshot: Snapshot): Delivery {
  const { nowMs, project } = snapshot;
  if (mail.sessionState) return { state: mail.sessionState, words: `recipient session ${mail.sessionState}` };
  const call = worker && openCallOf(worker, snapshot);
  if (worker && (isInTurn(worker, nowMs) || call)) {
    const sinceMs = worker.turnStartedAtMs ?? (call ? Date.parse(call.startedAt) : worker.activeAtMs);
    return {
      state: 'turn-in-flight',
      words: `recipient turn in flight since ${new Date(sinceMs).toISOString().slice(11, 16)}Z`,
    };
  }

  const availability = snapshot.agents.get(mail.agentId)?.availability;
  const last = mail.attempts?.at(-1);
  const failure = describeFailure(mail, snapshot);
  if (failure && !project.paused)
    return {
      state: 'failed',
      words: `never injected, last attempt failed (${toSingleLine(failure, 120)})`,
      dueAtMs: last ? Date.parse(last.at) : mail.sentAtMs,
    };
  if (last && last.route !== 'hook') {
    const { messageWhenStopped, idleWake } = manifests[worker?.surface ?? 'api'];
    const why = worker?.parkedFor && !idleWake ? 'parked, with no idle wake' : 'no hook will run';
    const escalation = messageWhenStopped ? `, as a resume (${why})` : '';
    return { state: 'attempt-in-flight', words: `delivery attempt in flight${escalation}` };
  }

  const isLaneless =
    isLaunched(mail) &&
    snapshot.machines.some(({ surfaces }) =>
      surfaces.some(({ agents, obstacle }) => obstacle?.reason === 'no-lane' && agents.includes(mail.agent)),
    );
  const isItemBlocked = worker?.purpose === 'item' && worker.items.some(({ isBlocked }) => isBlocked);
  const isAtCap =
    (isLaunched(mail) && listLimits(project.policy, 'message', mail).some(isReached)) ||
    (isItemBlocked && hasLimit(project.policy, 'item'));
  const hold = project.paused
    ? 'paused'
    : isLaneless
      ? 'no lane'
      : availability === 'out-of-budget' || availability === 'stopped' || availability === 'reconnecting'
        ? availability
        : isAtCap
          ? 'out-of-budget'
          : undefined;
  const progressAtMs = worker?.progressAtMs ?? 0;
  const owedAtMs =
    Math.max(progressAtMs + getDurationMs(project.policy, 'mail.ackGraceSeconds'), mail.sentAtMs) +
    getDurationMs(project.policy, 'report.pollSeconds');
  if (!hold && progressAtMs <= mail.sentAtMs && nowMs > owedAtMs) {
    return {
      state: 'owed',
      words: `never injected, no delivery attempted${isOperated(worker ?? mail) ? ', waiting for the operator to wake it' : ''}`,
      dueAtMs: owedAtMs,
    };
  }
  return { state: 'queued', words: hold ? `queued (${hold})` : 'queued for the recipient’s next hook' };
}

function describeFailure(
  { attempts, retryAtMs, agentId, surface }: UnreadMailRow,
  { agents, project, nowMs }: Snapshot,
): string | undefined {
  const last = attempts?.at(-1);
  if (!last)
    return agents.get(agentId)?.availability === 'unreachable' && !isOperated({ surface }) ? 'unreachable' : undefined;
  if (last.result !== undefined && last.result !== 'accepted') return last.result || 'unreported';
  const isSpent =
    last.route !== 'hook' &&
    retryAtMs === null &&
    nowMs >= Date.parse(last.at) + getDurationMs(project.policy, 'mail.ackGraceSeconds');
  return isSpent ? 'not acknowledged' : undefined;
}

/** All mail that no recipient has read: a row for each recipient and state. */
export const undelivered: Detector = (snapshot) => {
  const latest = new Map<number, SessionSnapshot>();
  for (const worker of snapshot.workers.values()) {
    const isForMail = worker.purpose === null && worker.surface === worker.agent.surface;
    if (isForMail && worker.activeAtMs >= (latest.get(worker.agentId)?.activeAtMs ?? 0))
      latest.set(worker.agentId, worker);
  }
  const groups = new Map<
    string,
    { delivery: Delivery; worker: SessionSnapshot | undefined; mail: [UnreadMailRow, ...UnreadMailRow[]] }
  >();
  for (const mail of snapshot.mail) {
    const worker = mail.sessionId === null ? latest.get(mail.agentId) : snapshot.workers.get(mail.sessionId);
    const delivery = describeDelivery(mail, worker, snapshot);
    const subject = `${mail.sessionId ?? worker?.id ?? mail.agent}/${delivery.state}`;
    if (!groups.get(subject)?.mail.push(mail)) groups.set(subject, { delivery, worker, mail: [mail] });
  }

  return [...groups].map(([subject, { delivery, worker, mail }]): Finding => {
    const [{ agent, agentId, sentAtMs, surface, sessionId }] = mail;
    const count = mail.reduce((sum, row) => sum + row.count, 0);
    const firstDirectId = mail.find((row) => row.firstDirectId)?.firstDirectId ?? undefined;
    const isOperators = isOperated(worker ?? { surface });
    const verb = !isOperators && snapshot.agents.get(agentId)?.connected ? 'resend' : 'withdraw';
    const evidence = isLaunched({ surface }) ? ` See \`watchbill evidence ${sessionId ?? agent}\`.` : '';
    return {
      kind: isOperators ? 'operator-wait' : 'undelivered',
      subject,
      cause: firstDirectId && `${agentId}/${firstDirectId}`,
      text: `${agent} has ${formatCount(count, 'message')} unread (${mail
        .flatMap((row) => row.messageIds)
        .slice(0, 3)
        .join(', ')}): ${delivery.words}.${evidence}`,
      evidence: delivery.words,
      sinceMs: sentAtMs,
      dueAtMs: firstDirectId ? (delivery.dueAtMs ?? null) : null,
      isPassing: delivery.dueAtMs === undefined && !mail[0].sessionState,
      items: worker?.items ?? [],
      worker,
      agentId,
      remedy: defineRemedy(['mail', verb, agent], `mail.${verb}`, { agent }),
    };
  });
};
