// Types that a turn's process and the server exchange about something outside the agent's grants.

/**
 * What an approval's `subject` is. `command`: a whole shell line. `host`: `HOST:PORT`. `read-path` and `write-path`: an
 * absolute path. `tool`: another tool of the harness, with its input. `question`: what a harness asks its user, which
 * takes an answer in place of a decision.
 */
export const approvalKinds = ['command', 'host', 'read-path', 'write-path', 'tool', 'question'] as const;
export type ApprovalKind = (typeof approvalKinds)[number];

/** The owner must see a subject whole, so a longer one is denied without a question. */
export const subjectLengthMax = 2_000;

/** Begins the reason of a denial that the owner explained. */
export const ownerReasonPrefix = 'The owner denied this: ';

export interface ApprovalRequest {
  readonly kind: ApprovalKind;
  readonly subject: string;
  /** The relay's own remark for the owner, such as the directory of a command. */
  readonly detail?: string | undefined;
}

export type ApprovalOutcome =
  | { readonly status: 'pending' }
  /** `answer` is set for a `question`. */
  | { readonly status: 'approved'; readonly isAlways: boolean; readonly answer: string | null }
  /** `reason` is shown to the model. */
  | { readonly status: 'denied'; readonly reason: string };

/**
 * Quotes `subject` as a JSON string in which every character is visible. Controls, line breaks, direction marks,
 * invisible characters and repeated spaces become escapes, so collapsing white space does not change it.
 */
export function quoteSubject(subject: string): string {
  return JSON.stringify(subject).replace(/(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]|(?<= ) /gv, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}
