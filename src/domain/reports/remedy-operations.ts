import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { createUnknownNameError } from '../../common/names.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation, type Operation, runWithin } from '../../runtime/operation.ts';
import { agents } from '../agents/operations.ts';
import { session } from '../fields.ts';
import { claims } from '../items/claim-operations.ts';
import { items } from '../items/operations.ts';
import { launches } from '../launches/operations.ts';
import { machines } from '../machines/operations.ts';
import { send } from '../messages/operations.ts';
import { channels } from '../notices/channel-operations.ts';
import { policy } from '../projects/operations.ts';
import { mail } from '../requests/operations.ts';
import { sessions } from '../sessions/operations.ts';
import type { ClassifiedFinding, Report } from './compose.ts';
import { dismissFinding } from './obligations.ts';
import { readReports } from './reading.ts';
import { invalidateReport } from './schedule.ts';
import { requireSeatAuthority } from './seat-authority.ts';

const findingId = z.string().trim().min(1).max(300);

async function getFinding(
  call: Call,
  input: { id: string; session?: string | undefined },
): Promise<{ finding: ClassifiedFinding; report: Report }> {
  const { reports } = await readReports(call, { ...input, all: true });
  const allFindings = reports.flatMap((report) => report.findings.map((finding) => ({ finding, report })));
  const found = allFindings.find(({ finding }) => finding.id === input.id);
  if (found) return found;
  throw createUnknownNameError(
    'finding',
    input.id,
    allFindings.map(({ finding }) => finding.id),
    'watchbill report',
  );
}

export const dismissal = defineOperation({
  summary: 'Set a finding aside until its evidence changes.',
  callers: ['owner', 'agent'],
  effect: 'write',
  input: { id: findingId, session },
  output: z.object({ id: z.string() }),
  async run(call, input) {
    const { finding, report } = await getFinding(call, input);
    await requireSeatAuthority(call.tx, finding, 'dismiss');
    dismissFinding(call.tx, report.snapshot.project.id, finding);
    invalidateReport(call.tx, report.snapshot.project.id);
    return { id: finding.id };
  },
});

/** The operations that a remedy may call. */
const remedyOperations: Readonly<Record<string, Operation>> = {
  'messages.send': send,
  'items.assign': items.assign,
  'items.update': items.update,
  'items.accept': items.accept,
  'items.release': claims.release,
  'sessions.end': sessions.end,
  'agents.resume': agents.resume,
  'launches.cancel': launches.cancel,
  'machines.setSurface': machines.setSurface,
  'mail.resend': mail.resend,
  'mail.withdraw': mail.withdraw,
  'mail.steering': mail.steering,
  'policy.set': policy.set,
  'channels.retry': channels.retry,
  'report.dismiss': dismissal,
};

export const mend = defineOperation({
  summary: 'Carry out a finding’s remedy, if it still stands.',
  callers: ['owner', 'agent'],
  effect: 'write',
  input: { id: findingId, session },
  output: z.object({ did: z.string() }),
  async run(call, input) {
    const { tx, caller } = call;
    const { project } = (await getFinding(call, input)).report.snapshot;
    const projectCall: Call = { ...call, project: async () => project, scope: async () => project.id };
    // Reload under the board lock, so the remedy applies to the finding's current state.
    lockBoards(tx, [project.id]);
    const { finding } = await getFinding(projectCall, input);
    const { remedy, command, actionable } = finding;
    if (!actionable) throw new WatchbillError('conflict', 'That finding needs no decision now.');
    if (!remedy.call) throw new WatchbillError('conflict', `Watchbill cannot do that itself. Run: ${command}`);
    const isSeat = caller.kind === 'agent';
    await requireSeatAuthority(tx, finding, 'mend');

    const remedyOperation = remedyOperations[remedy.call.operation] as Operation;
    const effectiveCaller = isSeat && remedy.call.operation === 'messages.send' ? caller : ({ kind: 'owner' } as const);
    // A seat runs owner operations confined to its project. The recorded principal remains the seat.
    await runWithin(
      { ...projectCall, caller: effectiveCaller, ...(isSeat && { confinedTo: project.id }) },
      remedyOperation,
      {
        ...remedy.call.input,
        ...(effectiveCaller.kind === 'agent' && { session: input.session }),
      },
    );
    invalidateReport(tx, project.id);
    return { did: command };
  },
});
