import { Database } from '../../src/db/database.ts';
import { applyMigrations } from '../../src/db/migrator.ts';
import { sql } from '../../src/db/sql.ts';
import { getOperation, operations } from '../../src/domain/operations.ts';
import { runTimerStep } from '../../src/domain/timer-steps.ts';
import { runUpkeep } from '../../src/domain/upkeep/upkeep.ts';
import { listDueWorkflows } from '../../src/domain/waits/queries.ts';
import { withOperations } from '../../src/protocol/api.ts';
import { Engine } from '../../src/runtime/engine.ts';
import type { Context } from '../../src/runtime/operation.ts';
import { performOperation } from '../../src/runtime/perform.ts';
import type { Bench } from '../harness/bench.ts';
import { createDatabase } from '../harness/database.ts';
import { buildHistoryRowsSql, liveRowsSql } from '../harness/fleet-rows.ts';
import { checkAtMost, type Result } from '../harness/result.ts';

// Another choice of index may read the 10,000 open items once more. The smallest table of history has 25,000 rows.
const extraRowsMax = 10_000;
const historyAgeMs = 20 * 86_400_000;

async function createContextWithRows(bench: Bench, name: string, rows: string): Promise<Context> {
  const { url, sql: client } = await createDatabase({ ...bench, name: `${bench.name}_${name}` });
  await applyMigrations(url);
  // Stopped at once, so that nothing else reads the tables.
  const temporal = { TEMPORAL_ADDRESS: bench.temporalAddress };
  const engine = await Engine.start({
    databaseUrl: url,
    temporal,
    taskQueue: name,
    workflowPrefix: '',
    oneOfUs: true,
    warn: console.warn,
  });
  await engine.stop();
  await client.query(`set search_path = watchbill; select setseed(0); ${rows}`);
  await client.query('vacuum analyze');
  await client.query('select pg_stat_force_next_flush()');
  const database = new Database({ url, connections: 1 });
  bench.scope.defer(() => database.close());
  return { ...engine.context, database, noteChange: () => undefined };
}

async function getRowsReadCount({ database }: Context): Promise<number> {
  await database.query(sql`select pg_stat_force_next_flush()`);
  const [read] = await database.query(sql<{ count: number }>`
    select (select sum(seq_tup_read) from pg_stat_user_tables) + (select sum(idx_tup_read) from pg_stat_user_indexes) as count`);
  return read?.count ?? 0;
}

/** Counts the rows and index entries that PostgreSQL reads for each list, timer step and common write. */
async function measureRowsRead(context: Context): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  const count = async <Value>(name: string, work: () => Promise<Value>): Promise<Value> => {
    const before = await getRowsReadCount(context);
    const value = await work();
    counts.set(name, (await getRowsReadCount(context)) - before);
    return value;
  };
  const call = (name: string, input: object): Promise<object> =>
    count(name, () =>
      performOperation(context, { name, operation: getOperation(name), caller: { kind: 'owner' }, input }),
    );
  const owner = withOperations({}, call);

  await owner.policy.set({ values: { 'routing.keepHours': 1_000 } });
  await owner.rooms.create({ name: 'lobby', agents: ['agent-1', 'agent-2'] });
  const messageId = (await owner.messages.post({ room: 'lobby', text: 'Why is it slow?' })).id ?? '';
  await owner.messages.send({ to: 'agent-3', text: 'Hello' });
  await owner.notices.create({ text: 'Hello' });
  await owner.items.create({ title: 'One more' });
  await owner.messages.list({ room: 'lobby' });
  await owner.messages.why({ messageId });
  await owner.items.get({ ref: 'WB-1' });
  await owner.evidence.get({ of: 'agent-10' });
  for (const [name, { effect, input }] of operations)
    if (effect === 'read' && input.safeParse({}).success) await call(name, {});

  await count('deadlines', () => context.database.transaction((tx) => listDueWorkflows(tx, tx.nowMs)));
  await count('upkeep', () => runUpkeep(context.database));
  const subjects = { election: messageId, agent: 'agent-1', chief: 'default', report: 'chief/default' } as const;
  for (const kind of ['election', 'agent', 'chief', 'report'] as const)
    await count(`the ${kind} timer`, () => runTimerStep(context, { kind, subject: subjects[kind] }));
  return counts;
}

/** Measures the extra rows read when a million finished rows are added to the same live rows. */
export async function measurePlans(bench: Bench): Promise<Result[]> {
  const withoutHistory = await measureRowsRead(await createContextWithRows(bench, 'young', liveRowsSql));
  const withHistory = await measureRowsRead(
    await createContextWithRows(bench, 'old', liveRowsSql + buildHistoryRowsSql(Date.now() - historyAgeMs)),
  );
  const extras = [...withHistory]
    .map(([name, rows]) => ({ name, rows: rows - (withoutHistory.get(name) ?? 0) }))
    .sort((a, b) => b.rows - a.rows);
  const worst = extras.slice(0, 3).map(({ name, rows }) => `${name} ${rows}`);
  const note = `the most of ${extras.length} calls: ${worst.join(', ')}`;
  return [
    checkAtMost({
      name: 'plans',
      value: extras[0]?.rows ?? 0,
      unit: 'rows',
      baseline: null,
      target: extraRowsMax,
      note,
    }),
  ];
}
