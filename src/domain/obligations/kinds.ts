/** The report's finding kinds, in order of precedence for one session. */
export const findingKinds = [
  'process-gone',
  'unregistered-launch',
  'abandoned-launch',
  'vendor-stop',
  'permission-prompt',
  'permission-denied',
  'circular-wait',
  'dead-wait',
  'idle-holder',
  'in-flight',
  'undelivered',
  'operator-wait',
  'landing',
  'landed-unclosed',
  'overdue-work',
  'awaiting-seat',
  'unanswered',
  'budget-spent',
  'dead-letter',
  'ageing-queue',
] as const;
export type FindingKind = (typeof findingKinds)[number];

export const obligationKinds = ['outcome', 'blocked', 'lost-session', 'lapsed-wait', ...findingKinds] as const;
export type ObligationKind = (typeof obligationKinds)[number];

/** Kinds about budgets, credentials, permissions, channels and Watchbill itself, which only the owner can resolve. */
const ownerKinds: readonly ObligationKind[] = [
  'vendor-stop',
  'permission-prompt',
  'permission-denied',
  'operator-wait',
  'budget-spent',
  'dead-letter',
  'ageing-queue',
];

export function isOwnerKind(kind: ObligationKind): boolean {
  return ownerKinds.includes(kind);
}

export function isFinding(kind: ObligationKind): kind is FindingKind {
  return (findingKinds as readonly string[]).includes(kind);
}
