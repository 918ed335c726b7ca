import { Database } from '../db/database.ts';
import { migrateSchema } from '../db/schema.ts';
import { issueToken } from '../domain/tokens/queries.ts';

/** Migrates, and issues an owner token if `ownerLabel` is set: database credentials already grant full access. */
export async function migrateFleet(
  databaseUrl: string,
  ownerLabel: string | undefined,
): Promise<{ id: string; token: string } | undefined> {
  const database = new Database({ url: databaseUrl });
  try {
    await migrateSchema(database);
    if (ownerLabel === undefined) return undefined;
    return await database.transaction(async (tx) => issueToken(tx, { kind: 'owner', label: ownerLabel }));
  } finally {
    await database.close();
  }
}
