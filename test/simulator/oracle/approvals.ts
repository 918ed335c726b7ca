import type { Api } from '../system.ts';
import type { World } from '../world.ts';
import type { Call, Oracle } from './oracle.ts';

type Outcome = Awaited<ReturnType<Api['relay']['getApproval']>>['outcome'];

export function recordDecision({ ledger }: Oracle, id: number, decision: string, isUsed: boolean): void {
  const approval = ledger.approvals.get(id);
  if (approval) Object.assign(approval, { decision, useCount: approval.useCount + Number(isUsed) });
}

/** `request` is given for a new request, which uses up a "once". Reading an earlier outcome again does not. */
export function observeApprovalOutcome(
  oracle: Oracle,
  id: number,
  outcome: Outcome,
  { principal, isConcurrent }: Call,
  request?: string,
): void {
  const fresh = {
    agent: principal,
    request: request ?? '',
    noticeId: null,
    decision: null,
    useCount: 0,
    isRevoked: false,
  };
  const approval = oracle.ledger.approvals.getOrInsert(id, fresh);
  if (outcome.status !== 'approved') return;
  const report = (problem: string): void =>
    oracle.report('approved-by-owner', `${principal} was given approval ${id}, ${problem}`);
  if (approval.agent !== principal || approval.request !== (request ?? approval.request))
    report(`which is ${approval.agent}'s for ${approval.request}`);
  if (request !== undefined && !outcome.isAlways && ++approval.useCount > 1) report('which was used already');
  // The result of a concurrent decision may not have been observed yet.
  if (isConcurrent) return;
  if (approval.decision !== (outcome.isAlways ? 'always' : 'once')) report(`whose decision is ${approval.decision}`);
  if (request !== undefined && approval.isRevoked) report('which was revoked');
}

export function checkGrants(oracle: Oracle, agent: string, grants: readonly { kind: string; subject: string }[]): void {
  const requests = [...oracle.ledger.approvals.values()]
    .filter((approval) => approval.agent === agent && approval.decision === 'always' && !approval.isRevoked)
    .map(({ request }) => request);
  for (const { kind, subject } of grants)
    if (!requests.includes(`${kind} ${subject}`))
      oracle.report('approved-by-owner', `An order grants ${agent} ${kind} ${subject}, which the owner does not`);
}

export async function checkApprovalsResolved({ owner, oracle }: World): Promise<void> {
  const [{ approvals }, { waits }] = [await owner.approvals.list({}), await owner.waits.list({})];
  const { removedAgents, movedAgents } = oracle.ledger;
  for (const [id, { agent, decision }] of oracle.ledger.approvals) {
    const open = approvals.find((approval) => approval.id === id);
    const isWaitingOnOwner = waits.some((wait) => wait.id === String(open?.notice) && wait.nextActor === 'owner');
    const mustBeClosed = decision !== null || removedAgents.has(agent);
    if (open ? mustBeClosed || open.isTurnWaiting || !isWaitingOnOwner : !mustBeClosed && !movedAgents.has(agent))
      oracle.report(
        'approval-resolved',
        `Approval ${id} of ${agent} has the decision ${decision}, and is listed as ${JSON.stringify(open)}`,
      );
  }
}
