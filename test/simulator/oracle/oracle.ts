import type { Mail, Outcome, Wake } from '../system.ts';
import { createLedger, type Ledger } from './ledger.ts';
import { observeResult } from './observers.ts';
import { findReachedCap, recordUsage } from './usage.ts';

export const invariants = {
  'no-internal-error': 'No operation, timer step or background task fails unexpectedly, and timers become idle.',
  'idempotent-retry': 'A write that is repeated with its key returns the first result.',
  'deadline-has-timer': 'Every stored deadline has a workflow that wakes no later than it.',
  'no-overdue-wait': 'No deadline in waits.list is in the past once due timers have run.',
  'no-empty-wake': 'Every wake has a message.',
  'stable-wake': 'A wake that is sent again has gained no message.',
  'budget-holds': 'No wake is created in a paused project or beyond a turn budget.',
  'cap-holds': 'No turn begins at a token cap, and one that reaches it is told to halt.',
  'usage-booked': 'The booked usage equals the reported usage.',
  'stop-holds': 'A stopped agent gets no new wake and begins no turn.',
  'approved-by-owner': 'A turn is allowed only what the owner allowed its agent, and a "once" only once.',
  'approval-resolved': 'In the end each approval is decided, or waits on the owner.',
  'single-holder': 'A claim that changes the holder raises the fence.',
  'single-answer': 'A question accepts one answer.',
  'single-turn': 'A session runs one turn at a time.',
  'superseded-handle-refused': 'A write through a fence or a launch that a later one replaced is refused.',
  'answer-matches-question': 'An answer unblocks an item only if it answers the question that blocks it.',
  'unique-identifier': 'An item ref or a notice id never names two things.',
  'true-principal': 'An effect is attributed to the owner only if the owner caused it.',
  'text-intact': 'A delivered text is complete, or names the message that has the rest.',
  'no-expiry-while-paused': 'Mail does not expire while its project is paused.',
  'request-resolved': 'In the end each question was answered, or its sender or the owner was told.',
  'item-has-next-actor': 'In the end each item is finished, claimable, held, or waits for the owner.',
  'notice-delivered': 'In the end each notice was delivered or is a visible dead letter.',
  'only-owner-waits': 'In the end no turn, launch, landing, receipt or other wait remains, except on the owner.',
  'no-orphan-obligation': 'No obligation about an item or a session stays pending after all of those are gone.',
} as const;

export type Invariant = keyof typeof invariants;

export interface Violation {
  readonly invariant: Invariant;
  readonly evidence: string;
}

export interface Call {
  readonly principal: string;
  readonly name: string;
  readonly input: object;
  readonly isWrite: boolean;
  readonly isConcurrent: boolean;
}

const dayMs = 86_400_000;

/** Checks the safety invariants from calls and deliveries alone, and keeps the ledger for the final checks. */
export class Oracle {
  ledger: Ledger = createLedger();
  /** The first violation of each invariant. */
  readonly violations: Violation[] = [];
  readonly getNowMs: () => number;
  readonly #log: (line: string) => void;
  /** Not in the ledger, because clients still hold the identifiers that were issued before a restore. */
  readonly #identities = new Map<string, string>();

  constructor(getNowMs: () => number, log: (line: string) => void) {
    this.getNowMs = getNowMs;
    this.#log = log;
  }

  report(invariant: Invariant, evidence: string): void {
    if (this.violations.some((violation) => violation.invariant === invariant)) return;
    this.violations.push({ invariant, evidence });
    this.#log(`VIOLATION ${invariant}: ${evidence}`);
  }

  /** Records what must be known before the call's own wakes arrive. */
  observeRequest({ principal, name, input, isWrite }: Call): void {
    const { writers, pausedAtMs, turnLimits } = this.ledger;
    if (isWrite) writers.set(this.getNowMs(), [...(writers.get(this.getNowMs()) ?? []), principal]);
    const { project = 'default', values = {} } = input as { project?: string; values?: object };
    if (name === 'projects.resume') pausedAtMs.delete(project);
    // The remedy of a spent budget raises it.
    if (name === 'report.mend' && 'id' in input && String(input.id).startsWith('budget-spent')) turnLimits.clear();
    const { name: agentName = '', keepsOwnerStop } = input as { name?: string; keepsOwnerStop?: boolean };
    if (name === 'agents.resume' && !keepsOwnerStop) this.ledger.stoppedAgents.delete(agentName);
    // The remedy of a vendor stop is agents.resume.
    if (name === 'report.mend' && principal === 'owner') this.ledger.stoppedAgents.clear();
    if (name === 'policy.set') for (const key of Object.keys(values)) turnLimits.delete(`${project} ${key}`);
  }

  observeOutcome(call: Call, outcome: Outcome): void {
    if (outcome.isSuccess) observeResult(this, call, outcome.result);
    else if (outcome.status >= 500) this.report('no-internal-error', `${call.name} failed with ${outcome.message}`);
  }

  observeIdentity(identifier: string, identity: string): void {
    const earlier = this.#identities.get(identifier) ?? identity;
    if (earlier !== identity) this.report('unique-identifier', `${identifier} named ${earlier}, and now ${identity}`);
    this.#identities.set(identifier, identity);
  }

  observeWake(agent: string, wake: Wake): void {
    const { wakes, sessionAgents } = this.ledger;
    const earlier = wakes.get(wake.id);
    sessionAgents.set(wake.session, agent);
    this.observeMail(agent, [...wake.backlog, ...wake.messages]);
    if (wake.messages.length === 0) this.report('no-empty-wake', `${wake.id} to ${agent} has no message`);
    if (earlier) {
      const added = wake.messages.find(({ id }) => !earlier.messageIds.includes(id));
      if (added) this.report('stable-wake', `${wake.id} to ${agent} was sent again with ${added.id} added`);
      return;
    }
    const day = Math.floor(this.getNowMs() / dayMs);
    this.#checkBudget(agent, wake, day);
    this.checkNotStopped(agent, `was sent ${wake.id}`);
    const messageIds = wake.messages.map(({ id }) => id).join();
    wakes.set(wake.id, { agent, project: wake.project, day, messageIds, isTaken: false });
  }

  #checkBudget(agent: string, { id, project }: Wake, day: number): void {
    const { wakes, pausedAtMs, turnLimits, chiefAgents } = this.ledger;
    if ((pausedAtMs.get(project) ?? Number.POSITIVE_INFINITY) < this.getNowMs())
      this.report('budget-holds', `${id} was sent to ${agent} while ${project} was paused`);
    // The wakes of a chief's brain count against its hourly limit instead.
    if (chiefAgents.has(agent)) return;
    const turns = [...wakes.values()].filter(
      (turn) => turn.isTaken && turn.day === day && !chiefAgents.has(turn.agent),
    );
    const turnCounts = {
      'budget.agentTurnsPerDay': turns.filter((turn) => turn.agent === agent).length,
      'budget.projectTurnsPerDay': turns.filter((turn) => turn.project === project).length,
    };
    for (const [key, turnCount] of Object.entries(turnCounts)) {
      const limit = turnLimits.get(`${project} ${key}`) ?? Number.POSITIVE_INFINITY;
      if (turnCount >= limit)
        this.report('budget-holds', `${id} to ${agent} follows ${turnCount} turns; ${key} is ${limit}`);
    }
  }

  checkNotStopped(agent: string, event: string): void {
    if (this.ledger.stoppedAgents.has(agent)) this.report('stop-holds', `${agent} ${event} while it was stopped`);
  }

  observeStreamedUsage(wakeId: string, tokenCount: number, isHalted: boolean, isConcurrent: boolean): void {
    recordUsage(this, wakeId, tokenCount, isConcurrent);
    const key = findReachedCap(this, wakeId);
    if (key && !isHalted && !isConcurrent) this.report('cap-holds', `${wakeId} was not halted at ${key}`);
  }

  observeMail(recipient: string, messages: readonly Mail[]): void {
    const { systemMail, directMessages, messages: knownMessages } = this.ledger;
    for (const { id, from, author, room, text, at } of messages) {
      const atMs = Date.parse(at);
      if (from === 'system') systemMail.push({ recipient, text, atMs });
      else this.checkTextIntact(`message ${id}`, text);
      if (from === 'agent' && room === null) directMessages.push({ author, recipient, atMs });
      if (!knownMessages.has(id)) knownMessages.set(id, { author, room, project: '', atMs });
    }
  }

  checkTextIntact(location: string, text: string): void {
    const index = /\[t(\d+)\]/.exec(text)?.[1];
    if (index && !text.includes(`[e${index}]`) && !/msg_\w+/.test(text))
      this.report('text-intact', `${location} has the start of text ${index}, but neither its end nor a message id`);
  }

  observeDelivery(notices: readonly { id: number }[]): void {
    for (const { id } of notices) this.ledger.deliveredNoticeIds.add(id);
  }
}
