import pg from 'pg';
import { WatchbillError } from '../common/errors.ts';
import type { Statement } from './sql.ts';

const { TIMESTAMPTZ, INT8, NUMERIC } = pg.types.builtins;
const parseIsoTimestamp = pg.types.getTypeParser(TIMESTAMPTZ);

function parseTimestampMs(text: string): number {
  const date: Date | number | null = parseIsoTimestamp(text);
  if (date !== null) return Number(date);
  throw new WatchbillError(
    'invalid_setting',
    `The timestamp "${text}" is not in ISO format. Run \`set datestyle = iso\` on the connection passed to within().`,
  );
}

const types: pg.CustomTypesConfig = {
  getTypeParser: (typeId: number) => {
    if (typeId === TIMESTAMPTZ) return parseTimestampMs;
    return typeId === INT8 || typeId === NUMERIC ? Number : pg.types.getTypeParser(typeId);
  },
};

/** The property for a column: `room_id` gives `roomId`, and the timestamp `sent_at` gives `sentAtMs`. */
export function getPropertyName({ name, dataTypeID }: Pick<pg.FieldDef, 'name' | 'dataTypeID'>): string {
  const camelCase = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return dataTypeID === TIMESTAMPTZ ? `${camelCase}Ms` : camelCase;
}

/**
 * Runs `statements` in order and returns the rows of each. It rejects with the first error, after which PostgreSQL
 * refuses the rest of the transaction and turns its `commit` into a rollback.
 */
export type Executor = (statements: readonly Statement<unknown>[]) => Promise<object[][]>;

/** For a pipelined connection of Watchbill's own pool: prepared statements, and one round trip for all of them. */
export function createPipelinedExecutor(connection: pg.PoolClient): Executor {
  return (statements) => {
    // Uncorked, pg makes one system call per statement.
    const { stream } = connection.connection;
    stream.cork();
    const results = statements.map((statement) => executeStatement(connection, statement, statement.template.name));
    stream.uncork();
    return Promise.all(results);
  };
}

/** For a host's connection, which may not be pipelined, and whose `discard all` would drop prepared statements. */
export function createSequentialExecutor(connection: pg.ClientBase): Executor {
  return async (statements) => {
    const results: object[][] = [];
    for (const statement of statements) results.push(await executeStatement(connection, statement, undefined));
    return results;
  };
}

async function executeStatement(
  connection: pg.ClientBase,
  { template, values }: Statement<unknown>,
  name: string | undefined,
): Promise<object[]> {
  const { fields, rows } = await connection.query({ name, text: template.text, values, types, rowMode: 'array' });
  template.propertyNames ??= fields.map(getPropertyName);
  const { propertyNames } = template;
  return rows.map((cells) => toRow(propertyNames, cells));
}

function toRow(propertyNames: readonly string[], cells: readonly unknown[]): object {
  const row: Record<string, unknown> = {};
  propertyNames.forEach((propertyName, index) => {
    row[propertyName] = cells[index];
  });
  return row;
}
