import type { Transaction } from '../../db/transaction.ts';
import type { WorkflowRef } from '../../runtime/outbox.ts';
import { getProjectById } from '../projects/queries.ts';

/** Returns the workflow that runs the timers of a project's obligations, runs and questions. */
export async function getChiefWorkflow(
  tx: Transaction,
  { projectId }: { readonly projectId: number },
): Promise<WorkflowRef> {
  const { name } = await getProjectById(tx, projectId);
  return { kind: 'chief', subject: name, labels: { project: name } };
}
