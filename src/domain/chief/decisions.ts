import { z } from 'zod';
import { toNameKey } from '../../common/names.ts';
import { toSingleLine } from '../../common/text.ts';

/** The description of each action, shown to both the brain and the owner. */
export const meanings = {
  close: 'accept the reported outcome, or the landing: the item is done',
  release: 'take the item from its holder and make it available again',
  abandon: 'cancel the item for good',
  adopt: 'give the item to `session`, an open session that holds nothing',
  assign: 'invite `agent` to the item. An item in review is sent back with your note; with no `agent`, to the backlog',
  retire: 'end the session, and release what it holds',
  resend: 'wake the session again, with your note',
  defer: 'look again in `minutes`',
  escalate: 'ask the owner the question in your note',
  park: 'tell the owner in your note what it waits for, and wait for new evidence',
} as const;

export type Action = keyof typeof meanings;
export const actions = Object.keys(meanings) as [Action, ...Action[]];

/** `assign-any` lets `assign` and `adopt` target agents whose `takesWork` is false. */
export const powers = [...actions, 'assign-any'] as const;
export type Power = (typeof powers)[number];

/** False for the actions that only schedule the next review. All others modify work. */
export function hasEffect(action: Action): boolean {
  return action !== 'defer' && action !== 'escalate' && action !== 'park';
}

export const noteLengthMax = 2_000;

// No optional fields or bounds, because provider support for them varies. `findLimitViolation` checks the limits.
export const decisionSchema = z.object({
  obligation: z.number(),
  action: z.enum(actions),
  note: z.string(),
  agent: z.string().nullable(),
  session: z.string().nullable(),
  minutes: z.number().nullable(),
});
export type Decision = z.infer<typeof decisionSchema>;

/** A run's snapshot of one obligation, used later to validate a decision about it. */
export interface Offer {
  readonly id: number;
  readonly revision: number;
  readonly allowed: readonly Action[];
  /** Set if the obligation is reserved for the owner, who is notified whatever the brain decides. */
  readonly isForOwner?: true;
  readonly isInReview: boolean;
  /** A fingerprint that changes whenever the obligation or one of its items changes. */
  readonly basis: string;
  readonly progressAtMs: number | null;
}

export interface Terms {
  readonly offers: readonly Offer[];
  /** The valid targets of `assign` and `adopt`, respectively. */
  readonly agents: readonly string[];
  readonly sessions: readonly string[];
  readonly deferMinutesMax: number;
}

/** Returns the first violation of `terms`, if any. One violation invalidates all of `decisions`. */
export function findLimitViolation(decisions: readonly Decision[], terms: Terms): string | undefined {
  const decided = new Set<number>();
  for (const decision of decisions) {
    const violation = decided.has(decision.obligation) ? 'was decided twice' : findDecisionError(decision, terms);
    if (violation) return `Obligation ${decision.obligation} ${violation}.`;
    decided.add(decision.obligation);
  }
  return undefined;
}

function findDecisionError(
  { obligation, action, note, agent, session, minutes }: Decision,
  terms: Terms,
): string | undefined {
  const offer = terms.offers.find(({ id }) => id === obligation);
  if (!offer) return 'is not among those under review';
  if (!offer.allowed.includes(action)) return `does not allow "${action}", only ${offer.allowed.join(', ')}`;
  switch (action) {
    case 'assign':
      if (agent === null) return offer.isInReview ? undefined : 'needs an agent to assign';
      return terms.agents.some((name) => toNameKey(name) === toNameKey(agent))
        ? undefined
        : `cannot be assigned to "${toSingleLine(agent, 64)}", which is no agent that may be given work here`;
    case 'adopt':
      return terms.sessions.includes(session ?? '') ? undefined : 'needs an open session that holds nothing';
    case 'defer':
      return minutes !== null && minutes >= 1 && minutes <= terms.deferMinutesMax
        ? undefined
        : `can be deferred by 1 to ${terms.deferMinutesMax} minutes`;
    case 'escalate':
    case 'park':
      return note.trim() === '' ? 'needs a note for the owner' : undefined;
    default:
      return undefined;
  }
}

/** Whether the state that the decision depends on changed between `offered` and `current`. */
export function isStale({ action }: Decision, offered: Offer, current: Offer): boolean {
  if (current.basis !== offered.basis || !current.allowed.includes(action)) return true;
  const assumesInactivity = action === 'release' || action === 'retire' || action === 'resend';
  return assumesInactivity && current.progressAtMs !== offered.progressAtMs;
}
