import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { MachineView } from '../../protocol/machine-lines.ts';
import type { Call, Context } from '../../runtime/operation.ts';
import { resolveDocumentIds } from '../documents/queries.ts';
import { label, session } from '../fields.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById, listProjects } from '../projects/queries.ts';
import { listSeats, type Seat } from '../seats/queries.ts';
import { listHealthFaults } from '../waits/health.ts';
import { composeReport } from './compose.ts';
import { listUnacknowledgedFindings } from './digest-delivery.ts';
import type { Reading } from './render.ts';
import { loadSnapshots, type Scope } from './snapshot.ts';

export const scopeInput = z.object({
  document: label.optional().describe('Only this document’s work.'),
  all: z
    .boolean()
    .default(false)
    .describe('For the owner: every project. A seat holder gets all of its seats unless it names a project.'),
  session,
});

/** The owner may read any scope. An agent may read only the scopes of its seats. */
export async function readReports(call: Call, input: Partial<z.output<typeof scopeInput>>): Promise<Reading> {
  const { tx, context, caller } = call;
  const [documentId] =
    input.document === undefined ? [] : await resolveDocumentIds(tx, (await call.project()).id, [input.document]);
  const projectId = await call.scope();
  if (caller.kind !== 'agent') {
    const document = documentId === undefined ? null : { id: documentId, name: input.document ?? '' };
    const projects = input.all && projectId === null && !document ? await listProjects(tx) : [await call.project()];
    return readScopes(
      tx,
      context,
      projects.map((project) => ({ project, document })),
    );
  }
  const seats = (await listSeats(tx, projectId === null ? caller.projectIds : [projectId])).filter(
    (seat) =>
      seat.agentId === caller.agentId &&
      seat.sessionId === (input.session ?? seat.sessionId) &&
      seat.documentId === (documentId ?? seat.documentId),
  );
  if (seats.length === 0)
    throw new WatchbillError(
      'forbidden',
      'The report is for the owner and for seat holders. Take a seat with seats.take.',
    );
  return readSeats(tx, context, seats);
}

/** Composes the reports for the CLI, the MCP tool, the operation and the digest. Read-only. */
export async function readScopes(tx: Transaction, context: Context, scopes: readonly Scope[]): Promise<Reading> {
  const snapshots = await loadSnapshots(tx, scopes, await listHealthFaults(tx, context));
  return { reports: snapshots.map(composeReport), unacknowledged: [] };
}

/** All of `seats` must belong to one agent. */
export async function readSeats(tx: Transaction, context: Context, seats: readonly Seat[]): Promise<Reading> {
  const scopes: Scope[] = [];
  for (const { projectId, documentId, document } of seats) {
    scopes.push({
      project: await getProjectById(tx, projectId),
      document: documentId === null ? null : { id: documentId, name: document ?? '' },
    });
  }
  const [seat, scope] = [seats[0], scopes[0]];
  if (!seat || !scope) return { reports: [], unacknowledged: [] };
  const shownByMs = tx.nowMs - getDurationMs(scope.project.policy, 'mail.ackGraceSeconds');
  const [{ reports }, unacknowledged] = await Promise.all([
    readScopes(tx, context, scopes),
    listUnacknowledgedFindings(
      tx,
      seat.agentId,
      seats.map(({ sessionId }) => sessionId),
      shownByMs,
    ),
  ]);
  const agentNames = new Set(
    reports.flatMap(({ snapshot }) => Array.from(snapshot.agents.values(), ({ name }) => name)),
  );
  const machines = restrictToScope(reports[0]?.snapshot.machines ?? [], (name) => agentNames.has(name));
  return {
    reports: reports.map((report) => ({ ...report, snapshot: { ...report.snapshot, machines } })),
    unacknowledged,
  };
}

/** Machines are shared between projects, so keep only the surfaces that run an agent in the seat's scope. */
function restrictToScope(machines: readonly MachineView[], isAgentInScope: (agent: string) => boolean): MachineView[] {
  return machines
    .map((machine) => ({
      ...machine,
      surfaces: machine.surfaces
        .map((surface) => ({ ...surface, agents: surface.agents.filter(isAgentInScope) }))
        .filter(({ agents }) => agents.length > 0),
    }))
    .filter(({ surfaces }) => surfaces.length > 0);
}
