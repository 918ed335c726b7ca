import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from '../harness/bench.ts';
import { waitForEmptyOutbox } from '../harness/outbox.ts';
import { type Product, startProduct } from '../harness/product.ts';
import { startReceiver } from '../harness/receiver.ts';
import { checkAtMost, type Result } from '../harness/result.ts';
import { createTeam } from '../harness/team.ts';
import { waitUntil } from '../harness/wait.ts';
import { listRuns } from '../harness/workflows.ts';

const agentCount = 1_000;
const roomSize = 10;
const minuteMs = 60_000;
/** Each notification of the setup is a transaction on the listening connection, which publishes its counts only when it is next pinged. */
const statsFlushMs = 62_000;

interface Counts {
  readonly transactions: number;
  readonly rowsAdded: number;
}

/** Measures one idle minute with connected agents that take work. Neither the model router nor the channel should be called. */
export async function measureIdle(bench: Bench): Promise<Result[]> {
  let modelCalls = 0;
  const modelUrl = await startReceiver(bench, () => modelCalls++);
  const channelUrl = await startReceiver(bench, createFailingHandler('The owner was sent a notice'));
  const product = await startProduct(bench, {}, { WATCHBILL_ROUTER_MODEL: 'openai:idle', OPENAI_BASE_URL: modelUrl });
  await product.owner.channels.add({ kind: 'webhook', url: channelUrl });
  for (let index = 0; index < agentCount / roomSize; index++)
    await createTeam(
      product,
      { room: `room-${index}`, size: roomSize, takesWork: true },
      createFailingHandler('An agent was woken'),
    );
  await waitForQuiescence(bench, product);

  const before = await readCounts(product);
  await sleep(minuteMs, undefined, { signal: bench.scope.signal });
  const after = await readCounts(product);
  return [
    checkAtMost({
      name: 'idle',
      value: after.transactions - before.transactions,
      unit: '/min',
      baseline: null,
      target: 20,
      note: `transactions with ${agentCount} connected agents, autovacuum's and one of the bench's included`,
    }),
    checkAtMost({
      name: 'idle.rows',
      value: after.rowsAdded - before.rowsAdded,
      unit: 'rows',
      baseline: null,
      target: 0,
      note: 'inserted in that minute',
    }),
    checkAtMost({
      name: 'idle.model',
      value: modelCalls,
      unit: 'calls',
      baseline: null,
      target: 0,
      note: 'to the model router, since the start',
    }),
  ];
}

function createFailingHandler(description: string): () => never {
  return () => {
    throw new Error(`${description} while the fleet was idle.`);
  };
}

/** Waits for the setup's side effects: each agent's workflow checks for work once, and the new rows need a vacuum. */
async function waitForQuiescence(bench: Bench, product: Product): Promise<void> {
  await waitForEmptyOutbox(product);
  const allEnded = async (): Promise<boolean> =>
    (await listRuns(bench, "WorkflowType = 'agent' AND ExecutionStatus = 'Running'")).length === 0;
  await waitUntil('the agents’ workflows to end', allEnded, 500);
  await product.sql.query('vacuum analyze');
  await sleep(statsFlushMs, undefined, { signal: bench.scope.signal });
}

async function readCounts({ sql }: Product): Promise<Counts> {
  const { rows } = await sql.query<Counts>(`
    select (xact_commit + xact_rollback)::int as transactions,
      (select sum(n_tup_ins) from pg_stat_user_tables)::int as "rowsAdded"
    from pg_stat_database where datname = current_database()`);
  return rows[0] as Counts;
}
