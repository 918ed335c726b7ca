import { summarizeEvent } from '../../hook/event.ts';
import type { ApprovalRequest } from '../../protocol/approval.ts';
import type { TurnRecord } from '../../protocol/turn.ts';
import type { Decision } from '../turn/approval-client.ts';
import type { Allow, Turn } from './driver.ts';
import { isGranted } from './grants.ts';

/** A tool call that its harness will not make without permission. */
export interface GatedCall {
  readonly tool: string;
  /** For the turn's report. By default the subjects of `requests`. */
  readonly summary?: string;
  /** The lowest level that permits it, or null if none does. */
  readonly grant: Allow | null;
  /** The owner must approve each. */
  readonly requests: readonly ApprovalRequest[];
}

/** The maximum number of denials in a turn's report. */
const denialsMax = 20;

/** Puts the tool calls of any harness to the owner, and records those that are denied. */
export class ToolGate {
  readonly denials: NonNullable<TurnRecord['denials']> = [];
  /** For a harness whose denial has no text: what its model has not been told yet. */
  readonly #pendingReasons: { subject: string; reason: string }[] = [];
  readonly #turn: Pick<Turn, 'allow' | 'authorize'>;

  constructor(turn: Pick<Turn, 'allow' | 'authorize'>) {
    this.#turn = turn;
  }

  /** Approves a call that the turn's level permits, and asks about any other. */
  async decide(call: GatedCall): Promise<Decision> {
    return isGranted(call.grant, this.#turn.allow)
      ? { status: 'approved', isAlways: false, answer: null }
      : this.ask(call);
  }

  async ask({ tool, summary, grant, requests }: GatedCall): Promise<Decision> {
    let decision: Decision = { status: 'denied', reason: 'The call does not say what it would change.' };
    for (const request of requests) {
      decision = await this.#turn.authorize(request);
      if (decision.status === 'approved') continue;
      this.#pendingReasons.push({ subject: request.subject, reason: decision.reason });
      break;
    }
    if (decision.status === 'denied')
      this.recordDenial(tool, summary ?? requests.map(({ subject }) => subject).join(' '), grant);
    return decision;
  }

  /** Returns the reasons for the denials since the last call, if they pass `isIncluded`, as a prompt or ''. */
  takeDenialPrompt(isIncluded: (reason: string) => boolean = () => true): string {
    return this.#pendingReasons
      .splice(0)
      .filter(({ reason }) => isIncluded(reason))
      .map(({ subject, reason }) => `Watchbill says, about ${JSON.stringify(subject)}: ${reason}`)
      .join('\n');
  }

  /** A level that the turn has is not reported, since the call was then denied for another reason. */
  recordDenial(tool: string, subject: string, grant: Allow | null): void {
    if (this.denials.length < denialsMax)
      this.denials.push({
        tool: `${tool}(${summarizeEvent(subject)})`,
        grant: isGranted(grant, this.#turn.allow) ? null : grant,
      });
  }
}

/** One line for the owner, whose answer is free text. */
export function formatQuestion(question: string, options: readonly string[] | null | undefined): string {
  return options?.length ? `${question} (${options.join(' / ')})` : question;
}
