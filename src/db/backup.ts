import pg from 'pg';
import { z } from 'zod';
import { WatchbillError } from '../common/errors.ts';
import { openConnection } from './connection.ts';
import { migrations } from './migrations/index.ts';
import { applyMissingMigrations } from './migrator.ts';

// A backup is JSON lines: a header, then batches of rows, then an end. A row is PostgreSQL's own text for it, which
// is exact for every type, and is read back into tables made by the same migrations.
const header = z.object({
  watchbillBackup: z.literal(1),
  migrations: z.array(z.string()),
  sequences: z.record(z.string(), z.string()),
});
const entry = z.union([z.object({ table: z.string(), rows: z.array(z.string()) }), z.object({ end: z.int() })]);

const batchRows = 500;
/** People and agents hold these ids. A restore skips ahead, so that none issued since the backup is issued again. */
const publicSequences = ['items', 'notices', 'obligations', 'chief_runs', 'landings', 'approvals'].map(
  (table) => `${table}_id_seq`,
);
const idGap = 1_000;
const sequencesOfSchema = `
  select sequencename as name, coalesce(last_value, 0)::int as value from pg_sequences
  where schemaname = 'watchbill' and sequencename = any($1)`;
const tablesOfSchema = `
  select tablename as name from pg_tables where schemaname = 'watchbill' and tablename <> 'migration_lock'`;
const domainsOfSchema = `
  select typname as name from pg_type where typnamespace = 'watchbill'::regnamespace and typtype = 'd'`;

/** Yields the schema's rows from one snapshot. `count` is called with the row count at the end. */
export async function* streamBackupLines(url: string, count: (rows: number) => void): AsyncGenerator<string> {
  await using client = await connectClient(url);
  await client.query('begin isolation level repeatable read read only');
  const tables = await queryNames(client, tablesOfSchema);
  if (!tables.includes('migrations')) throw new WatchbillError('not_found', 'That database holds no Watchbill data.');
  const applied = await queryNames(client, 'select name from watchbill.migrations order by name');
  const { rows: sequences } = await client.query<{ name: string; value: string }>(`
    select sequencename as name, last_value as value from pg_sequences
    where schemaname = 'watchbill' and last_value is not null`);
  yield serializeLine({
    watchbillBackup: 1,
    migrations: applied,
    sequences: Object.fromEntries(sequences.map(({ name, value }) => [name, value])),
  });

  let total = 0;
  for (const table of tables) {
    await client.query(`declare rows cursor for select (t.*)::text as name from ${qualifyName(table)} t`);
    for (;;) {
      const rows = await queryNames(client, `fetch ${batchRows} from rows`);
      if (rows.length === 0) break;
      total += rows.length;
      yield serializeLine({ table, rows });
    }
    await client.query('close rows');
  }
  yield serializeLine({ end: total });
  count(total);
}

/** Replaces the schema's contents with a backup's, all or nothing, and migrates them. Returns the number of rows. */
export async function restoreLines(url: string, lines: AsyncIterable<string>, replace: boolean): Promise<number> {
  await using client = await connectClient(url);
  await refuseIfInUse(client);
  await client.query('begin');
  await applyMissingMigrations(client);
  if (!replace) await refuseIfFilled(client);
  const { rows: replacedSequences } = await client.query<SequenceValue>(sequencesOfSchema, [publicSequences]);

  let finish: (() => Promise<unknown>) | undefined;
  let total = 0;
  let isWhole = false;
  for await (const text of lines) {
    if (!finish) {
      finish = await prepareRestore(client, parseLine(header, text));
      continue;
    }
    const read = parseLine(entry, text);
    isWhole = 'end' in read && read.end === total;
    if ('end' in read) continue;
    const table = qualifyName(read.table);
    await client.query(`insert into ${table} overriding system value select * from unnest($1::text[]::${table}[])`, [
      read.rows,
    ]);
    total += read.rows.length;
  }
  if (!finish || !isWhole) throw createInvalidBackupError();
  await finish();
  await applyMissingMigrations(client);
  await skipIssuedIds(client, replacedSequences);
  // A workflow that is still running knows nothing of the restored deadlines.
  await client.query(`
    insert into watchbill.workflow_outbox (kind, subject, labels, unstarted, finished, created_at)
    select distinct workflow_kind, workflow_subject, '{}'::jsonb, false, false, now() from watchbill.waits where workflow_kind is not null
    on conflict (subject, kind, host_transaction_id) do update set finished = false, claimed_until = null`);
  await client.query('commit');
  return total;
}

interface SequenceValue {
  readonly name: string;
  readonly value: number;
}

async function skipIssuedIds(client: pg.Client, replacedSequences: readonly SequenceValue[]): Promise<void> {
  for (const { name, value } of (await client.query<SequenceValue>(sequencesOfSchema, [publicSequences])).rows) {
    const replacedValue = replacedSequences.find((sequence) => sequence.name === name)?.value ?? 0;
    await client.query('select setval($1, $2)', [qualifyName(name), Math.max(value + idGap, replacedValue)]);
  }
  await client.query(`update watchbill.items set fence_gap = fence_gap + $1`, [idGap]);
}

/** Creates the backup's tables, empty and without foreign keys. Returns what completes them after the rows are loaded. */
async function prepareRestore(client: pg.Client, backup: z.output<typeof header>): Promise<() => Promise<unknown>> {
  const unknown = backup.migrations.find((name) => !Object.hasOwn(migrations, name));
  if (unknown)
    throw new WatchbillError('schema_mismatch', `The backup is at ${unknown}, which needs a newer Watchbill.`);

  const present = (await queryNames(client, tablesOfSchema)).filter((name) => name !== 'migrations');
  await client.query(`drop view watchbill.waits; drop table ${present.map(qualifyName).join(', ')}`);
  const domains = await queryNames(client, domainsOfSchema);
  await client.query(`drop domain ${domains.map(qualifyName).join(', ')}`);
  for (const [name, text] of Object.entries(migrations)) if (backup.migrations.includes(name)) await client.query(text);
  await client.query(`truncate ${(await queryNames(client, tablesOfSchema)).map(qualifyName).join(', ')}`);

  const { rows: keys } = await client.query<{ drop: string; add: string }>(`
    select format('alter table %s drop constraint %I;', conrelid::regclass, conname) as drop,
      format('alter table %s add constraint %I %s;', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
    from pg_constraint where contype = 'f' and connamespace = 'watchbill'::regnamespace`);
  await client.query(keys.map(({ drop }) => drop).join(''));
  return async () => {
    await client.query(keys.map(({ add }) => add).join(''));
    for (const [name, value] of Object.entries(backup.sequences))
      await client.query('select setval($1, $2)', [qualifyName(name), value]);
  };
}

async function refuseIfInUse(client: pg.Client): Promise<void> {
  const { rowCount } = await client.query(`
    select from pg_stat_activity where datname = current_database() and application_name = 'watchbill'`);
  if (rowCount)
    throw new WatchbillError('conflict', 'Watchbill is running on that database. Stop every server and worker first.');
}

async function refuseIfFilled(client: pg.Client): Promise<void> {
  const tables = ['agents', 'rooms', 'messages', 'items', 'documents', 'topics', 'notices', 'channels', 'bots'];
  const [filled] = await queryNames(
    client,
    tables
      .map((name) => `select '${name}' as name where exists (select from ${qualifyName(name)})`)
      .join(' union all '),
  );
  if (filled)
    throw new WatchbillError(
      'conflict',
      `The database already holds ${filled}. Add --replace to discard all that it holds.`,
    );
}

async function connectClient(url: string): Promise<pg.Client & AsyncDisposable> {
  const client = await openConnection(url, { application_name: 'watchbill backup' });
  await client.query('set datestyle = iso; set extra_float_digits = 3; set statement_timeout = 0');
  return client;
}

async function queryNames(client: pg.Client, text: string): Promise<string[]> {
  return (await client.query<{ name: string }>(text)).rows.map(({ name }) => name);
}

function parseLine<Value>(schema: z.ZodType<Value>, text: string): Value {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw createInvalidBackupError();
  }
}

export function createInvalidBackupError(): WatchbillError {
  return new WatchbillError('invalid_input', 'That is not a whole Watchbill backup. Nothing was restored.');
}

const qualifyName = (name: string): string => `watchbill.${pg.escapeIdentifier(name)}`;

/** JSON leaves Unicode's line and paragraph separators bare, and Node's `readline` ends a line at them. */
function serializeLine(value: object): string {
  return `${JSON.stringify(value).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}
