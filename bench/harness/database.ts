import pg from 'pg';
import type { Bench } from './bench.ts';

export interface Database {
  readonly url: string;
  /** The benchmark's own connection, for fixtures and checks. */
  readonly sql: pg.Client;
}

/** Creates the measurement's database. It is dropped afterwards, so that vacuuming it cannot slow a later row. */
export async function createDatabase({ postgresUrl, name, scope }: Bench): Promise<Database> {
  const connect = async (url: string): Promise<pg.Client> => {
    const client = new pg.Client(url);
    scope.defer(() => client.end());
    await client.connect();
    return client;
  };
  const admin = await connect(postgresUrl);
  await admin.query(`create database ${pg.escapeIdentifier(name)}`);
  scope.defer(() => admin.query(`drop database ${pg.escapeIdentifier(name)} with (force)`));
  const url = new URL(name, postgresUrl).href;
  return { url, sql: await connect(url) };
}
