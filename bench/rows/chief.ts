import { Database } from '../../src/db/database.ts';
import { applyMigrations } from '../../src/db/migrator.ts';
import type { Transaction } from '../../src/db/transaction.ts';
import { getNextStep, loadSituation } from '../../src/domain/chief/prepare.ts';
import { lockDueObligations } from '../../src/domain/obligations/queries.ts';
import { getProjectByName } from '../../src/domain/projects/queries.ts';
import type { Bench } from '../harness/bench.ts';
import { createDatabase } from '../harness/database.ts';
import { computeLatency, measureElapsedMs } from '../harness/load.ts';
import { checkAtMost, type Result } from '../harness/result.ts';

type Read = (tx: Transaction) => Promise<void>;

const warmUpCount = 500;
const sampleCount = 2_000;

/** No engine is started, since the chief would resolve the obligations. Half of them have `heard = 'told'`. */
async function createDatabaseWithObligations(bench: Bench, count: number): Promise<Database> {
  const { url, sql } = await createDatabase({ ...bench, name: `${bench.name}_${count}` });
  await applyMigrations(url);
  await sql.query('select setseed($1)', [(bench.seed % 2 ** 32) / 2 ** 32]);
  await sql.query(
    `insert into watchbill.obligations (project_id, kind, subject, item_ids, heard, evidence, deadline_at, created_at)
    select p.id, 'outcome', 'WB-' || n, array[n], case when n % 2 = 0 then 'told' else 'nothing' end,
      jsonb_build_array(jsonb_build_object('at', now(), 'author', 'worker', 'text', repeat(md5(random()::text), 6))),
      now() - interval '1 minute' - random() * interval '1 day', now() - interval '2 days'
    from watchbill.projects p, generate_series(1, $1::int) n`,
    [count],
  );
  await sql.query('vacuum analyze watchbill.obligations');
  const database = new Database({ url, connections: 1 });
  bench.scope.defer(() => database.close());
  return database;
}

const prepareReview: Read = async (tx) => {
  const step = getNextStep(await loadSituation(tx, await getProjectByName(tx, 'default')));
  if (step.kind !== 'review') throw new Error(`prepare chose to ${step.kind} with obligations overdue.`);
};

const lockFiftyDue: Read = async (tx) => {
  const due = await lockDueObligations(tx, (await getProjectByName(tx, 'default')).id, false, 50);
  if (due.length !== 50) throw new Error(`${due.length} obligations were picked instead of 50.`);
};

/** Whole transactions, on a database with 100,000 pending obligations and on one with 100. */
export async function measureChief(bench: Bench): Promise<Result[]> {
  const [few, many] = [
    await createDatabaseWithObligations(bench, 100),
    await createDatabaseWithObligations(bench, 100_000),
  ];
  const compare = async (name: string, description: string, read: Read): Promise<Result> => {
    const [fewMs, manyMs]: [number[], number[]] = [[], []];
    // Samples are interleaved, so that noise affects both equally.
    for (let n = 0; n < warmUpCount + sampleCount; n++) {
      fewMs.push(await measureElapsedMs(() => few.transaction(read)));
      manyMs.push(await measureElapsedMs(() => many.transaction(read)));
    }
    const getMedianMs = (samplesMs: number[]): number => computeLatency(samplesMs.slice(warmUpCount)).p50Ms;
    const baseline = getMedianMs(fewMs);
    const note = `${description}, p50 with 100,000 pending against 100`;
    return checkAtMost({ name, value: getMedianMs(manyMs), unit: 'ms', baseline, target: 2 * baseline, note });
  };
  return [
    await compare('chief', 'prepare', prepareReview),
    await compare('chief.due', 'pick the 50 most overdue', lockFiftyDue),
  ];
}
