import type { Command } from 'commander';
import type { ReplicaSettings } from '../fleet/start-engine.ts';
import { loadSettings } from '../settings/settings.ts';
import { requireDatabaseUrl, requireTemporalSelection } from '../settings/shared-backends.ts';

const roles = {
  server: 'Serve the API, on the PostgreSQL and Temporal that a fleet shares',
  worker: 'Run the timers, on the PostgreSQL and Temporal that a fleet shares',
} as const;

export function register(program: Command): void {
  for (const role of ['server', 'worker'] as const) {
    program
      .command(role)
      .description(roles[role])
      .option('--json', 'changes nothing: its log is always JSON')
      .addHelpText('after', `\nExample:\n  watchbill ${role}`)
      .action(async () => {
        const settings = loadFleetSettings();
        requireTemporalSelection(settings);
        await (await import('../fleet/replica.ts')).runReplica(role, settings);
      });
  }

  program
    .command('migrate')
    .description('Create or update the schema in WATCHBILL_DATABASE_URL, before a fleet starts or rolls')
    .option('--owner-token', 'also make an owner’s token, and print it once')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExample:\n  watchbill migrate --owner-token')
    .action(runMigrate);
}

async function runMigrate({ ownerToken, json }: { ownerToken?: boolean; json?: boolean }): Promise<void> {
  const { databaseUrl } = loadFleetSettings();
  const { migrateFleet } = await import('../fleet/migrate.ts');
  const issued = await migrateFleet(databaseUrl, ownerToken ? 'watchbill migrate' : undefined);
  if (json) return console.log(JSON.stringify({ upToDate: true, ...issued }));
  // Print nothing else to stdout, so that it can be appended to a .env file.
  if (issued) console.log(`WATCHBILL_TOKEN=${issued.token}`);
  else console.log('The database is up to date.');
}

function loadFleetSettings(): ReplicaSettings {
  const settings = loadSettings();
  const remedy =
    'Set WATCHBILL_DATABASE_URL to the fleet’s PostgreSQL. For a private one on this machine, run `watchbill up`.';
  return { ...settings, databaseUrl: requireDatabaseUrl(settings, remedy) };
}
