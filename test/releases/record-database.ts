// `npm run record -- database`: fills a database through operations, and writes it as SQL and as a backup, with a
// manifest of its ids and of what the API returned for it.
import { hash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/cli/local/program-cache.ts';
import { programs } from '../../src/cli/local/programs.ts';
import { type Api, createClient } from '../../src/client.ts';
import { cache } from '../cli/local/support.ts';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';
import { stateFactories } from './create-states.ts';
import { formatJson, writeFixture } from './directories.ts';
import { applyReplacements, createTokenReplacements, type Replacements, rewriteBackup } from './placeholders.ts';
import { callOperation, scopeToProject, startServices } from './services.ts';

const startFleet = useFleet();

const globalReads = ['projects.list', 'machines.list'];
const projectReads = [
  ...['agents', 'rooms', 'documents', 'sessions', 'seats', 'obligations', 'topics', 'launches', 'notices'].map(
    (group) => `${group}.list`,
  ),
  ...['channels.list', 'bridges.list', 'chief.get', 'chief.runs', 'history.get'],
];

/** Generated prose and descriptions of the implementation, which a later release may change. */
const omittedFields = ['workflowId', 'waitingFor', 'manifest', 'obstacle', 'events', 'figures', 'nextAttemptAt'];

async function recordReads(owner: Api, states: Record<string, { messageId?: string }>) {
  const reads = [];
  async function recordRead(operation: string, input: object) {
    const output = await callOperation(owner, operation, input);
    const json = JSON.stringify(output, (key, value) => (omittedFields.includes(key) ? undefined : value));
    const isEmptyList = Object.values(output).every((value) => value === null || value.length === 0);
    if (!isEmptyList) reads.push({ operation, input, output: JSON.parse(json) });
    return output;
  }
  for (const operation of globalReads) await recordRead(operation, {});
  await recordRead('tokens.list', { limit: 200 });
  for (const [project, { messageId }] of Object.entries(states)) {
    for (const operation of projectReads) await recordRead(operation, { project });
    if (messageId) await recordRead('messages.why', { project, messageId });
    for (const { name } of (await owner.rooms.list({ project })).rooms)
      await recordRead('messages.list', { project, room: name });
    for (const { name } of (await owner.documents.list({ project })).documents)
      await recordRead('documents.get', { project, name });
    for (const { agent } of (await owner.launches.list({ project })).launches)
      await recordRead('evidence.get', { project, of: agent });
    for (const status of ['open', 'in-progress', 'in-review', 'done', 'cancelled'] as const)
      for (const { ref } of (await owner.items.list({ project, status })).items)
        await recordRead('items.get', { project, ref });
  }
  return reads;
}

async function dumpDatabase(databaseUrl: string) {
  const pgDump = join(dirname(realpathSync(findProgram(programs.postgres, cache)[0])), 'pg_dump');
  const { stdout } =
    await execa`${pgDump} --schema=watchbill --no-owner --no-privileges --rows-per-insert=1000 ${databaseUrl}`;
  // Comments name the build of PostgreSQL, backslash commands need psql, and settings differ between its versions.
  const statements = stdout.replaceAll(
    /^(--.*|\\(un)?restrict .*|SET \w+ = .*;|SELECT pg_catalog.set_config.*)\n+/gm,
    '',
  );
  return `-- Written by \`npm run record -- database\`.\nSET check_function_bodies = false;\n${statements.trim()}\n`;
}

function createPairingCodeReplacements(code: string): Replacements {
  const hashCode = (text: string) => hash('sha256', text.replace('-', ''));
  return [
    [code, 'AAAAA-AAAAA'],
    [hashCode(code), hashCode('AAAAA-AAAAA')],
  ];
}

test('records a database with every open state', async () => {
  const services = await startServices({ '/dead-letter': 404, '/delivery-pending': 503, '/mail-webhook': 503 });
  const usage = { model: 'test-model', inputTokens: 900, outputTokens: 100 };
  const fleet = await startFleet({
    github: services.github.settings,
    holdsBots: true,
    brain: async () => ({ kind: 'failed', error: 'overloaded', usage }),
  });
  // Distinct timestamps give the recorded lists a defined order.
  fleet.clock.nowMs = () => ++fleet.clock.ms;
  const [states, tokens] = [{}, {}];
  for (const [project, createState] of Object.entries(stateFactories)) {
    await fleet.owner.projects.create({ name: project });
    const owner = scopeToProject(fleet.owner, project);
    // A report every two minutes would make the rules chief act on states before a test can.
    await owner.policy.set({ values: { 'report.intervalMinutes': 1_000_000 } });
    states[project] = await createState({ ...services, fleet, project, owner, tokens });
  }
  await fleet.engine.stop();
  fleet.clock.nowMs = () => fleet.clock.ms;
  expect(fleet.warnings).toEqual([]);

  const { databaseUrl } = fleet.options;
  const dump = await dumpDatabase(databaseUrl);
  const installation = install({ DATABASE_URL: databaseUrl });
  await installation.run('backup', 'backup.jsonl.gz');
  const client = await createClient({ ...fleet.options, holdsBots: false });
  const reads = await recordReads(client, states).finally(() => client.close());

  const manifest = `${formatJson({ nowMs: fleet.clock.ms, tokens, states, reads }, 2)}\n`;
  const replacements: Replacements = [
    ...services.placeholders,
    ...createTokenReplacements(manifest),
    ...createPairingCodeReplacements(states.bridge.code),
    ...dump.match(/whsec_[\w+/=]+/g).map((secret) => [secret, `whsec_${btoa('dummy-webhook-secret')}`]),
  ];
  writeFixture('database.sql', applyReplacements(dump, replacements));
  writeFixture('manifest.json', applyReplacements(manifest, replacements));
  writeFixture('backup.jsonl.gz', rewriteBackup(join(installation.cwd, 'backup.jsonl.gz'), replacements));
});
