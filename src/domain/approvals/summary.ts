import type { ApprovalKind } from '../../protocol/approval.ts';
import { quoteSubject } from '../../protocol/approval.ts';
import type { ApprovalSubject } from './state.ts';

const actionByKind: Readonly<Record<ApprovalKind, string>> = {
  command: 'run the command',
  host: 'connect to',
  'read-path': 'read',
  'write-path': 'write to',
  tool: 'use the tool',
  question: 'get an answer to',
};

/** Such as `run the command "npm ci"`. */
export function describeAction({ kind, subject }: Pick<ApprovalSubject, 'kind' | 'subject'>): string {
  return `${actionByKind[kind]} ${quoteSubject(subject)}`;
}

export function summarizeApproval(
  agentName: string,
  approval: Pick<ApprovalSubject, 'kind' | 'subject' | 'detail'>,
): string {
  const { kind, subject, detail } = approval;
  const request = kind === 'question' ? quoteSubject(subject) : `to ${describeAction(approval)}`;
  return `${agentName} asks ${request}${detail === null ? '' : ` (note: ${quoteSubject(detail)})`}`;
}
