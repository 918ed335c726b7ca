import { formatItemRef } from '../../common/ids.ts';
import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { createButtons, splitApprovalText } from './approval-parts.ts';
import type { Parcel, Target } from './parcel.ts';
import type { Notice } from './queries.ts';

const noticeLengthMax = 1_000;
const digestLinesMax = 10;
export const digestNoticesMax = 500;

function formatProjectPrefix(project: string): string {
  return project === 'default' ? '' : `[${toSingleLine(project, 30)}] `;
}

function formatNoticeLine(
  { id, project, text, awaitsAnswer }: Notice,
  lengthMax: number,
  hint: (id: number) => string,
): string {
  const pointer = lengthMax === noticeLengthMax && text.length > lengthMax ? ' (in full: watchbill inbox)' : '';
  return `${formatProjectPrefix(project)}${toSingleLine(text, lengthMax)}${pointer}${awaitsAnswer ? ` (${hint(id)})` : ''}`;
}

/** A part of a command must never be the basis of a decision, so an approval is split and never truncated. */
export function formatApprovalParts(
  { id, project, text }: Notice,
  approvalId: number,
  service: Exclude<Target['kind'], 'bot'>,
  isInChat: boolean,
): string[] {
  const hint = isInChat ? 'reply to answer' : `watchbill answer ${id} "…"`;
  return splitApprovalText(service, approvalId, `${formatProjectPrefix(project)}${text} (${hint})`);
}

/** One parcel per part, each with its own id. In a bridged chat, the last has the buttons if `isDecidable`. */
export function composeApprovalParcels(
  id: string,
  notice: Notice,
  { approvalId, isDecidable }: { approvalId: number; isDecidable: boolean },
  target: Target,
): Parcel[] {
  const isInChat = target.kind === 'bot';
  const parts = formatApprovalParts(notice, approvalId, isInChat ? target.platform : target.kind, isInChat);
  return parts.map((text, index) => ({
    ...composeParcel(index === 0 ? id : `${id}-${index}`, [notice], 1, isInChat),
    text,
    approval: { buttons: isInChat && isDecidable && index === parts.length - 1 ? createButtons(notice) : [] },
  }));
}

/** `notices` are the newest of `total`. A digest leads with the questions, then with what needs attention. */
export function composeParcel(id: string, notices: readonly Notice[], total: number, isInChat: boolean): Parcel {
  const inChat = (noticeId: number): string => (total === 1 ? 'reply to answer' : `!answer ${noticeId} …`);
  const hint = isInChat ? inChat : (noticeId: number): string => `watchbill answer ${noticeId} "…"`;
  const urgency = ({ awaitsAnswer, kind }: Notice): number => Number(awaitsAnswer) + Number(kind === 'attention');
  const shown = notices.toSorted((a, b) => urgency(b) - urgency(a) || b.id - a.id).slice(0, digestLinesMax);
  const rest = total > shown.length ? [`…and ${total - shown.length} more in \`watchbill inbox\`.`] : [];
  const lines =
    total === 1
      ? shown.map((notice) => formatNoticeLine(notice, noticeLengthMax, hint))
      : [`${total} notices:`, ...shown.map((notice) => `• ${formatNoticeLine(notice, 110, hint)}`), ...rest];
  return {
    id,
    text: lines.join('\n'),
    kind: shown.some(({ kind }) => kind === 'attention') ? 'attention' : 'outcome',
    notices: notices.map(({ id, project, kind, cause, text, itemId, createdAtMs }) => ({
      id,
      project,
      kind,
      cause,
      text: total === 1 ? text : toSingleLine(text, noticeLengthMax),
      item: formatItemRef(itemId),
      at: toIsoTimestamp(createdAtMs),
    })),
  };
}
