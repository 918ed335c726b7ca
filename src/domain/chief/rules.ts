import { quoteText } from '../../common/text.ts';
import { formatItemLabel } from '../items/state.ts';
import type { ObligationKind } from '../obligations/kinds.ts';
import type { AssignmentCandidates, Case } from './cases.ts';
import type { Action, Decision } from './decisions.ts';

const inactivityKinds: readonly ObligationKind[] = ['idle-holder', 'dead-wait', 'circular-wait', 'permission-prompt'];
const nudgeableKinds: readonly ObligationKind[] = ['lapsed-wait', 'idle-holder', 'dead-wait', 'undelivered'];

/** The rules brain: tries the safe remedy for each obligation once, then escalates to the owner. Needs no model. */
export function decideByRules(cases: readonly Case[], candidates: AssignmentCandidates): Decision[] {
  const freeAgents = candidates.agents.filter(({ availability }) => availability === 'free');
  return cases.map((reviewCase) => {
    const { obligation, offer, landing, session, items } = reviewCase;
    const { kind } = obligation;
    const isUntried = (action: Action): boolean =>
      offer.allowed.includes(action) && !obligation.history.some((earlier) => earlier.action === action);
    const decide = (action: Action, overrides: Partial<Decision> = {}): Decision => ({
      ...createEscalation(reviewCase),
      action,
      note: '',
      ...overrides,
    });
    // The session made progress after the evidence, and the report that resolves this may be a full interval away.
    const hasResumed =
      inactivityKinds.includes(kind) &&
      (session?.progressAtMs ?? 0) > Date.parse(obligation.evidence.at(-1)?.at ?? '') &&
      isUntried('defer');
    const agent = freeAgents.find(({ id }) => !items[0]?.triedBy.includes(id))?.name;

    if (landing === 'landed' && isUntried('close')) return decide('close');
    if (hasResumed) return decide('defer', { minutes: 15 });
    if (kind === 'overdue-work' && agent && offer.allowed.includes('assign')) return decide('assign', { agent });
    if (session?.goneAtMs && offer.allowed.includes('release')) return decide('release');
    if (nudgeableKinds.includes(kind) && isUntried('resend') && !reviewCase.isPastNudging)
      return decide('resend', {
        note: kind === 'dead-wait' ? 'No answer can come to the question that you asked.' : '',
      });
    return createEscalation(reviewCase);
  });
}

export function createEscalation({ obligation, items: [item] }: Case): Decision {
  const latestEvidence = obligation.evidence.at(-1)?.text ?? obligation.kind;
  // This question replaces the worker's, so it must quote `blockedBy` even if a later note is the newest evidence.
  const hasLaterNote = obligation.kind === 'blocked' && obligation.evidence.length > 1 && item?.blockedBy;
  const cause = obligation.evidence.findLast(({ author }) => author === 'watchbill')?.text;
  const isAfterAnswer = obligation.reason === 'awaiting effect' && cause !== undefined && cause !== latestEvidence;
  const update = isAfterAnswer
    ? `This still stands after the answer ${quoteText(latestEvidence, 200)}: ${cause}`
    : latestEvidence;
  const note = hasLaterNote
    ? `${formatItemLabel(item)} is still blocked on ${quoteText(item.blockedBy ?? '', 500)}. Since then: ${latestEvidence}`
    : update;
  return { obligation: obligation.id, action: 'escalate', note, agent: null, session: null, minutes: null };
}
