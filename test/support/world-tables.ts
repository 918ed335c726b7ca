import pg from 'pg';
import { onTestFinished } from 'vitest';

/** Returns functions that read, save and restore all tables, which are discovered from the schema. */
export async function watchTables(databaseUrl: string) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  const { rows: tables } = await client.query<{ name: string; columns: string }>(`
    select table_name as name, string_agg(quote_ident(column_name), ', ') as columns
    from information_schema.columns join pg_tables on (schemaname, tablename) = (table_schema, table_name)
    where table_schema = 'watchbill' and table_name !~ '^migration' and is_generated = 'NEVER' group by 1 order by 1`);
  const ofEach = async (name: string, value: string) => {
    const selects = tables.map((table) => `select '${table.name} ' || ${value} as row from watchbill.${table.name} t`);
    return (await client.query<{ row: string }>({ name, text: selects.join(' union all ') })).rows.map(
      ({ row }) => row,
    );
  };
  const forEach = (statement: (table: (typeof tables)[number]) => string) => tables.map(statement).join(';');

  return {
    /** Returns each row as text, prefixed with its table name. */
    rows: () => ofEach('rows', 't::text'),
    /** Returns a value that changes on any committed write, even of equal values, without reading row contents. */
    version: async () => (await ofEach('versions', 't.ctid || t.xmin::text')).sort().join('\n'),
    save: () => client.query(forEach(({ name }) => `create temp table saved_${name} as table watchbill.${name}`)),
    restore: () =>
      client.query(
        `set session_replication_role = replica; ${forEach(
          ({ name, columns }) => `delete from watchbill.${name};
          insert into watchbill.${name} (${columns}) overriding system value select ${columns} from saved_${name}`,
        )}`,
      ),
  };
}
