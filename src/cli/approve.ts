import type { Command } from 'commander';
import { WatchbillError } from '../common/errors.ts';
import type { Api } from '../protocol/api.ts';
import { quoteSubject } from '../protocol/approval.ts';
import { defineCommand, fetchAllPages } from './command.ts';
import { formatAge } from './format.ts';

interface Options {
  readonly always?: boolean;
  readonly deny?: boolean;
  readonly grants?: boolean;
  readonly revoke?: string;
}

interface Output {
  readonly json: object;
  readonly text: string | string[];
}

function parseId(input: string): number {
  if (/^#?\d+$/.test(input)) return Number(input.replace('#', ''));
  throw new WatchbillError('invalid_input', `"${input}" is not the number of an approval. See \`watchbill approve\`.`);
}

async function listApprovals(api: Api): Promise<Output> {
  const approvals = await fetchAllPages(
    (page) => api.approvals.list(page),
    (page) => page.approvals,
  );
  const lines = approvals.map(({ id, at, summary, kind, notice, isTurnWaiting }) => {
    const hint = kind === 'question' ? ` (watchbill answer ${notice} "…")` : '';
    return `${String(id).padStart(4)} ${formatAge(at).padStart(11)}  ${summary}${isTurnWaiting ? '; its turn is waiting' : ''}${hint}`;
  });
  const usage = 'Allow one once with `watchbill approve ID`, or add --always or --deny [reason].';
  return { json: { approvals }, text: lines.length > 0 ? [...lines, '', usage] : 'No approval is open.' };
}

async function listGrants(api: Api): Promise<Output> {
  const grants = await fetchAllPages(
    (page) => api.approvals.grants(page),
    (page) => page.grants,
  );
  const lines = grants.map(
    ({ id, agent, kind, subject, isAlways }) =>
      `${String(id).padStart(4)}  ${agent}, ${isAlways ? 'always' : 'once'}: ${kind} ${quoteSubject(subject)}`,
  );
  return { json: { grants }, text: lines.length > 0 ? lines : 'Nothing is granted.' };
}

async function decideApproval(api: Api, id: number, { always, deny }: Options, reason: string): Promise<Output> {
  const decision = deny ? 'deny' : always ? 'always' : 'once';
  const json = await api.approvals.decide({ id, decision, ...(reason && { reason }) });
  const effect = json.wasTurnWaiting ? 'Its turn goes on.' : 'It gets mail about this.';
  return {
    json,
    text: `${deny ? 'Denied' : `Allowed ${decision}`} for ${json.agent}: ${json.kind} ${quoteSubject(json.subject)}. ${effect}`,
  };
}

export function register(program: Command): void {
  defineCommand<[string | undefined, string[]], Options>(program, 'approve [id] [reason...]', {
    summary: 'List what agents ask to do, or allow one request once',
    example: 'approve 3 --deny "Use the staging database."',
    options: [
      ['--always', 'allow exactly this for that agent from now on'],
      ['--deny', 'refuse it; the agent is shown the reason'],
      ['--grants', 'list what is allowed'],
      ['--revoke <id>', 'take a grant back'],
    ],
    async run(api, [id, words], options) {
      const { always, deny, grants, revoke } = options;
      const isDecision = Boolean(always || deny);
      if ([always, deny, grants, revoke].filter(Boolean).length > 1 || (id !== undefined && (grants || revoke)))
        throw new WatchbillError(
          'invalid_input',
          'Give one of: ID, ID --always, ID --deny [reason], --grants, --revoke ID.',
        );
      if (id === undefined && isDecision)
        throw new WatchbillError('invalid_input', 'Give the number of the approval. See `watchbill approve`.');
      if (words.length > 0 && !deny)
        throw new WatchbillError('invalid_input', 'A reason goes with --deny. Nothing was decided.');

      if (id !== undefined) return decideApproval(api, parseId(id), options, words.join(' '));
      if (revoke === undefined) return grants ? listGrants(api) : listApprovals(api);
      const json = await api.approvals.revoke({ id: parseId(revoke) });
      return { json, text: `Revoked for ${json.agent}: ${json.kind} ${quoteSubject(json.subject)}.` };
    },
  });
}
