import { hash } from 'node:crypto';
import type { Decision } from '../approvals/state.ts';
import { decisions } from '../approvals/state.ts';
import type { Button, Target } from './parcel.ts';
import type { Notice } from './queries.ts';

type Service = Exclude<Target['kind'], 'bot'>;

interface PartLimit {
  readonly sizeMax: number;
  readonly getSize: (token: string) => number;
}

const noLimit: PartLimit = { sizeMax: Number.POSITIVE_INFINITY, getSize: () => 0 };

/** Each `sizeMax` is at least 200 below the service's limit, which leaves room for the heading and the decision. */
const partLimits: Readonly<Record<Service, PartLimit>> = {
  telegram: { sizeMax: 3_800, getSize: (token) => token.length },
  // A section block has 3,000 characters, and `&`, `<` and `>` are sent as entities.
  slack: { sizeMax: 2_800, getSize: (token) => ('&<>'.includes(token) ? 5 : token.length) },
  // In a code block, a backtick may be followed by a zero-width space.
  discord: { sizeMax: 1_800, getSize: (token) => (token === '`' ? 2 : token.length) },
  ntfy: { sizeMax: 3_800, getSize: (token) => Buffer.byteLength(token) },
  webhook: noLimit,
  host: noLimit,
};

/** Splits `text` into messages that `service` does not truncate, never inside a code point or an escape sequence. */
export function splitApprovalText(service: Service, approvalId: number, text: string): string[] {
  const { sizeMax, getSize } = partLimits[service];
  const chunks: string[] = [];
  let chunk = '';
  let size = 0;
  for (const [token] of text.matchAll(/\\u[0-9a-f]{4}|\\["\\]|./gsu)) {
    if (size + getSize(token) > sizeMax) {
      chunks.push(chunk);
      [chunk, size] = ['', 0];
    }
    chunk += token;
    size += getSize(token);
  }
  if (chunks.length === 0) return [chunk];
  chunks.push(chunk);
  // Services trim a message, so without the ellipses a space at a boundary would be invisible.
  return chunks.map(
    (part, index) =>
      `Approval ${approvalId}, part ${index + 1} of ${chunks.length}:\n${index > 0 ? '…' : ''}${part}${index < chunks.length - 1 ? '…' : ''}`,
  );
}

/** Ids are reused after a restore, so a button also identifies the text that it was shown with. */
export function getNoticeFingerprint({ text, createdAtMs }: Notice): string {
  return hash('sha256', `${createdAtMs} ${text}`, 'base64url').slice(0, 16);
}

const labels: Readonly<Record<Decision, string>> = { once: 'Once', always: 'Always', deny: 'Deny' };

/** Each `value` has at most 43 bytes. Telegram's limit, the lowest, is 64. */
export function createButtons(notice: Notice): Button[] {
  const fingerprint = getNoticeFingerprint(notice);
  return decisions.map((decision) => ({
    label: labels[decision],
    value: `approval:${decision}:${notice.id}:${fingerprint}`,
  }));
}

export function parseButtonValue(
  value: string,
): { decision: Decision; noticeId: number; fingerprint: string } | undefined {
  const [, name, noticeId, fingerprint] = /^approval:(\w+):(\d{1,9}):([\w-]{16})$/.exec(value) ?? [];
  const decision = decisions.find((candidate) => candidate === name);
  return decision && fingerprint ? { decision, noticeId: Number(noticeId), fingerprint } : undefined;
}
