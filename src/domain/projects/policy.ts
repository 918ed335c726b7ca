import { z } from 'zod';

interface Key<Value> {
  readonly schema: z.ZodType<Value>;
  readonly initial: Value;
  readonly meaning: string;
}

function defineDuration(initial: number, meaning: string): Key<number> {
  return { schema: z.number().positive().max(1_000_000), initial, meaning };
}

function defineCount(initial: number, meaning: string, minimum = 1): Key<number> {
  return { schema: z.int().min(minimum).max(1_000_000_000), initial, meaning };
}

function defineCap(meaning: string): Key<number | 'none'> {
  const schema = z.union([z.number().min(0).max(1e15), z.literal('none')], { error: 'must be a number, or none' });
  return { schema, initial: 'none', meaning };
}

function defineChoice<const Value extends string>(values: readonly [Value, ...Value[]], meaning: string): Key<Value> {
  return { schema: z.enum(values), initial: values[0], meaning };
}

const hoursOrNone = z.union([z.number().min(1).max(1_000_000), z.literal('none')], {
  error: 'must be 1 or more, or none',
});

export const acceptRules = ['review', 'auto', 'landed'] as const;

/** All per-project policy keys. A duration key ends in its unit, and its value may be fractional. */
export const policyKeys = {
  'routing.leaseSeconds': defineDuration(90, 'How long a woken agent has to take a message up.'),
  'routing.answerSeconds': defineDuration(600, 'How long it then has to answer. Each tool call starts this again.'),
  'routing.answerMaxMinutes': defineDuration(
    45,
    'The most that tool calls can extend a turn, or a message can stay queued.',
  ),
  'routing.aliveSeconds': defineDuration(
    90,
    'How recent a sign of life must be for an agent in a turn to count as busy.',
  ),
  'routing.reconnectSeconds': defineDuration(
    60,
    'How long an agent whose stream dropped still gets a place in lineups.',
  ),
  'routing.burstSeconds': defineDuration(5, 'Lines that a person types this close together go to the same agent.'),
  'routing.routerSeconds': defineDuration(3, 'How long a model router may take before the whole room is woken.'),
  'routing.agentsPerMessage': defineCount(12, 'The most agents in one lineup, or woken at once by a person’s message.'),
  'routing.keepHours': defineDuration(24, 'How long a settled election is kept.'),
  'mail.gatherSeconds': defineDuration(1, 'How long new mail waits behind a wake that is not yet acknowledged.'),
  'mail.ackGraceSeconds': defineDuration(300, 'How long a wake may go unacknowledged before it is sent again.'),
  'mail.retrySeconds': defineDuration(5, 'The wait after a webhook wake fails. It grows fivefold with each attempt.'),
  'mail.attempts': defineCount(3, 'How often a wake is sent, not counting reconnects.'),
  'mail.expiryHours': defineDuration(24, 'How long undelivered mail is kept.'),
  'mail.backlogMessages': defineCount(100, 'The most backlog that one wake shows.'),
  'mail.chainWakes': defineCount(20, 'How many wakes agents may cause from one human message.', 0),
  'work.accept': defineChoice(
    acceptRules,
    'What closes a reported outcome: `review` by the owner or a chief, `auto`, or its having `landed`.',
  ),
  'work.invitationMinutes': defineDuration(5, 'How long an agent has to acknowledge an invitation.'),
  'work.attempts': defineCount(3, 'How many invitations may come to nothing before the item is blocked.'),
  'work.benchMinutes': defineDuration(60, 'How long an agent is offered no work after more such invitations in a row.'),
  'sessions.staleHours': defineDuration(4, 'How long a session may make no progress before it loses its claims.'),
  'sessions.parkHours': defineDuration(24, 'How long a session may stay parked.'),
  'sessions.callMinutes': defineDuration(45, 'The longest silence that one open tool call excuses.'),
  'sessions.turnHours': defineDuration(2, 'How long the relay lets one turn run.'),
  'launches.deadlineMinutes': defineDuration(
    10,
    'How long a launch may queue, and then take to register, before the owner is told.',
  ),
  'landings.readSeconds': defineDuration(60, 'How often a pull request is read.'),
  'landings.checkMinutes': defineDuration(30, 'How long the check of a local landing may run.'),
  'landings.lateHours': defineDuration(4, 'How long a landing may take before the owner is told.'),
  'vendor.firstRetrySeconds': defineDuration(60, 'The wait after a provider ends a turn for a reason that passes.'),
  'vendor.secondRetrySeconds': defineDuration(300, 'The wait after it does so again.'),
  'vendor.thirdRetrySeconds': defineDuration(900, 'The last such wait. After one more stop, the owner is told.'),
  'vendor.planRetryMinutes': defineDuration(60, 'The wait on a spent plan that names no reset time.'),
  'downtime.graceMinutes': defineDuration(5, 'How long after an outage nothing is released, expired or dead-lettered.'),
  'notices.backoffSeconds': defineDuration(5, 'The wait after a channel’s first failure. It doubles with each.'),
  'notices.backoffMaxMinutes': defineDuration(15, 'The longest that wait grows.'),
  'notices.deadLetterHours': defineDuration(24, 'How long a channel may fail before its notices are dead letters.'),
  'notices.digestAbove': defineCount(10, 'More notices than this, held up on one channel, go as one digest.'),
  'questions.reminderHours': defineDuration(24, 'How often the owner is reminded of the decisions that wait for them.'),
  'approvals.timeoutMinutes': defineDuration(
    15,
    'How long a turn waits for an approval before it is denied and goes on.',
  ),
  'approvals.openPerAgent': defineCount(20, 'The most open approvals of one agent. Further requests are denied.', 0),
  'chief.runsPerHour': defineCount(12, 'The most runs that the chief may start in any hour.'),
  'chief.obligationsPerRun': defineCount(50, 'The most obligations in one run.'),
  'chief.gatherSeconds': defineDuration(5, 'How long a due obligation waits for others to share its run.'),
  'chief.retrySeconds': defineDuration(900, 'When an obligation is due again that a run skipped, failed or acted on.'),
  'chief.waitHours': defineDuration(24, 'How long a parked or escalated obligation waits, and the longest deferral.'),
  'chief.modelSeconds': defineDuration(120, 'How long a model brain may take before its run is uncertain.'),
  'chief.wakeMinutes': defineDuration(5, 'How long an agent brain has to take its wake up.'),
  'chief.uncertainMinutes': defineDuration(10, 'How long an uncertain run may wait for a result before it fails.'),
  'chief.rotateWakes': defineCount(40, 'How many runs share one conversation.'),
  'chief.nudges': defineCount(
    3,
    'How often the rules nudge a holder that notes and reports nothing, before they ask the owner.',
  ),
  'chief.failedRuns': defineCount(3, 'After this many failed runs in a row, the owner is told.'),
  'chief.idleRuns': defineCount(20, 'After this many runs in a row without effect, the owner is told.'),
  'health.overdueSeconds': defineDuration(30, 'How late a deadline may be before health is red. Read from `default`.'),
  'report.staffingMinutes': defineDuration(5, 'How long runnable work may go unclaimed before it is overdue.'),
  'report.idleMinutes': defineDuration(20, 'How long a holder may make no progress before it is idle.'),
  'report.intervalMinutes': defineDuration(
    2,
    'How often a report is composed, and the shortest gap between two digests.',
  ),
  'report.seatMinutes': defineDuration(15, 'How long a finding is left to a seat before it goes to the chief.'),
  'report.pollSeconds': defineDuration(
    60,
    'How long mail may wait for a hook, past the acknowledgement grace, before an attempt is owed.',
  ),
  'report.residueSeconds': defineDuration(
    60,
    'A call counts as never closed once its session makes progress this long after it began.',
  ),
  'report.abandonedHours': defineDuration(6, 'How long an abandoned launch is shown.'),
  'report.lookBackMessages': defineCount(20, 'How many of a holder’s messages are searched for an open question.'),
  'keep.activityHours': defineDuration(720, 'How long tool calls and evidence are kept. Read from `default`.'),
  'keep.recordsHours': defineDuration(2_160, 'How long the other settled records are kept. Read from `default`.'),
  'keep.contentHours': {
    ...defineCap('How long messages and finished items are kept. Read from `default`.'),
    schema: hoursOrNone,
  },
  'budget.agentTurnsPerDay': defineCount(200, 'Turns for one agent in a UTC day.', 0),
  'budget.projectTurnsPerDay': defineCount(1_000, 'Turns for the whole project in a UTC day.', 0),
  'budget.agentTokensPerDay': defineCap('Tokens for one launched agent in a UTC day, not counting cache reads.'),
  'budget.projectTokensPerDay': defineCap('The same for the whole project.'),
  'budget.agentDollarsPerDay': defineCap(
    'Dollars for one launched agent in a UTC day, where its harness reports a cost.',
  ),
  'budget.projectDollarsPerDay': defineCap('The same for the whole project.'),
  'budget.itemTokens': defineCap(
    'Tokens for one item over its life. At the cap it is blocked, and the owner is asked.',
  ),
  'budget.itemDollars': defineCap('The same in dollars.'),
  'budget.messageSharePercent': {
    ...defineCount(
      50,
      'The share of the project’s daily tokens or dollars that one message may use, except for work on an item.',
    ),
    schema: z.int().min(1).max(100),
  },
  'budget.planReservePercent': defineCount(
    20,
    'With this share of a plan or less left, its agents start no new item.',
    0,
  ),
} as const;

export type PolicyKey = keyof typeof policyKeys;
export type Policy = { readonly [Name in PolicyKey]: (typeof policyKeys)[Name]['initial'] };

export const defaultPolicy = Object.fromEntries(
  Object.entries(policyKeys).map(([name, { initial }]) => [name, initial]),
) as Policy;

type DurationKey = Exclude<Extract<PolicyKey, `${string}${'Seconds' | 'Minutes' | 'Hours'}`>, 'keep.contentHours'>;

export function getDurationMs(policy: Policy, key: DurationKey): number {
  const unitMs = key.endsWith('Seconds') ? 1_000 : key.endsWith('Minutes') ? 60_000 : 3_600_000;
  return Math.ceil(policy[key] * unitMs);
}
