import { quoteText, toSingleLine } from '../../common/text.ts';
import type { Policy } from '../projects/policy.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';

/**
 * `block`: its answer unblocks its item. `escalation`: the chief asks about an obligation. `mail`: an agent asks.
 * `review`: something that the owner knows of awaits their decision; it takes no answer, and exists for its reminder.
 * `stop`: the same for an agent that they stopped. `approval`: its answer decides an approval.
 */
export type QuestionKind = 'block' | 'escalation' | 'mail' | 'review' | 'approval' | 'stop';

export interface QuestionSubject {
  readonly projectId: number;
  readonly kind: QuestionKind;
  /** The notice that asked it, whose id the owner answers. */
  readonly noticeId: number | null;
  readonly itemId: number | null;
  readonly obligationId: number | null;
  readonly summary: string;
}

/** Input that is needed from a person. */
export type Question = QuestionSubject & { readonly id: number; readonly createdAtMs: number } & (
    | {
        readonly status: 'open';
        readonly deadlineAtMs: number;
        readonly closedAtMs: null;
        readonly answer: null;
        readonly answeredBy: null;
      }
    | {
        readonly status: 'answered';
        readonly deadlineAtMs: null;
        readonly closedAtMs: number;
        readonly answer: string;
        readonly answeredBy: string;
      }
    | {
        readonly status: 'withdrawn';
        readonly deadlineAtMs: null;
        readonly closedAtMs: number;
        readonly answer: null;
        readonly answeredBy: null;
      }
  );

export type QuestionEvent =
  { readonly type: 'answer'; readonly text: string } | { readonly type: 'withdraw' } | { readonly type: 'timeout' };

export type QuestionEffect = { readonly type: 'question-answered' | 'send-reminder'; readonly question: Question };

export const summaryLengthMax = 200;

/** Reminders fall on multiples of the interval, so that a project's share one notice. */
function getReminderTimeMs(notBeforeMs: number, policy: Policy): number {
  const intervalMs = getDurationMs(policy, 'questions.reminderHours');
  return Math.ceil(notBeforeMs / intervalMs) * intervalMs;
}

export function createQuestion(
  subject: QuestionSubject,
  { nowMs, policy }: Pick<TransitionContext, 'nowMs' | 'policy'>,
): Question {
  const deadlineAtMs = getReminderTimeMs(nowMs + getDurationMs(policy, 'questions.reminderHours'), policy);
  const summary = toSingleLine(subject.summary, summaryLengthMax);
  return {
    ...subject,
    summary,
    id: 0,
    status: 'open',
    createdAtMs: nowMs,
    deadlineAtMs,
    closedAtMs: null,
    answer: null,
    answeredBy: null,
  };
}

export function transitionQuestion(
  question: Question,
  event: QuestionEvent,
  { nowMs, policy, principal }: TransitionContext,
): Transition<Question, QuestionEffect> {
  if (question.status !== 'open') {
    const history =
      question.status === 'answered'
        ? `${question.answeredBy} answered ${quoteText(question.answer, 200)}.`
        : 'It is settled, or a newer question replaced it.';
    return rejectEvent(
      `The question in notice ${question.noticeId}`,
      question,
      event,
      `${history} See \`watchbill inbox\`.`,
    );
  }
  switch (event.type) {
    case 'answer': {
      const answered: Question = {
        ...question,
        status: 'answered',
        deadlineAtMs: null,
        closedAtMs: nowMs,
        answer: event.text,
        answeredBy: principal.name,
      };
      return transitionTo(answered, { type: 'question-answered', question: answered });
    }
    case 'withdraw':
      return transitionTo({ ...question, status: 'withdrawn', deadlineAtMs: null, closedAtMs: nowMs });
    case 'timeout':
      // From `nowMs`, not from `deadlineAtMs`: after an outage the latter would send every missed reminder at once.
      return transitionTo(
        { ...question, deadlineAtMs: getReminderTimeMs(nowMs + 1, policy) },
        { type: 'send-reminder', question },
      );
  }
}
