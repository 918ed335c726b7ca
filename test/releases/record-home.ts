// `npm run record -- home`: kills `watchbill up` during three turns, and writes the home's files and its database.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useDatabase } from '../support/database.ts';
import { pollOptions } from '../support/fleet.ts';
import { install, sharedServers, summaryOf } from '../support/installation.ts';
import { formatJson, writeFixture } from './directories.ts';
import { createRepository, getPathPlaceholders, type HomeFiles } from './home-files.ts';
import { applyReplacements, createTokenReplacements, type Replacements, rewriteBackup } from './placeholders.ts';

const databaseUrl = useDatabase({ migrated: false });

/** The program of each agent. It logs its start to `NAME.starts`, and replies once `NAME.continue` exists. */
const agentProgram = `import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const name = process.argv[2];
const continueFile = new URL(name + '.continue', import.meta.url);
async function callOperation(operation, input) {
  const response = await fetch(process.env.WATCHBILL_URL + '/api/v1/' + operation, {
    method: 'POST',
    headers: { authorization: 'Bearer ' + process.env.WATCHBILL_TOKEN, 'content-type': 'application/json' },
    body: JSON.stringify(input),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const claim = name === 'builder' && (await callOperation('items.claim', { ref: 'WB-1' }));
if (claim && !existsSync(continueFile)) writeFileSync('feature.txt', 'Uncommitted work');
appendFileSync(new URL(name + '.starts', import.meta.url), 'started\\n');
while (!existsSync(continueFile)) await sleep(50);
if (claim) await callOperation('items.report', { ref: 'WB-1', fence: claim.fence, kind: 'outcome', text: 'Done.' });
console.log('Reply from ' + name + (process.env.GREETING ? ': ' + process.env.GREETING : ''));
`;

/** `up` rewrites `up.json` and only appends to its log. The test recreates the repository and the worktree's link. */
const excludedPaths = /^repository\/|\/\.git$|\/up\.json$|\.log$|\.starts$|\.continue$/;

function readFiles(rootDirectory: string): HomeFiles {
  const entries = readdirSync(rootDirectory, { recursive: true, encoding: 'utf8' }).flatMap((path) => {
    const [file, stats] = [join(rootDirectory, path), statSync(join(rootDirectory, path))];
    if (!stats.isFile() || excludedPaths.test(path)) return [];
    return [[path, { mode: (stats.mode & 0o777).toString(8), text: readFileSync(file, 'utf8') }] as const];
  });
  return Object.fromEntries(entries.toSorted(([a], [b]) => a.localeCompare(b)));
}

/** A process identity includes the boot id. Its replacement has a pid above the maximum, so no signal can reach it. */
const createIdentityReplacements = (text: string): Replacements =>
  [...new Set(text.match(/\d+@\d+-[\da-f-]{36}/g))].map((identity, index) => [
    identity,
    `${5_000_000 + index}@1-00000000-0000-0000-0000-000000000000`,
  ]);

test('records a home with a finished turn, an interrupted turn and a worktree', async () => {
  const { cwd, home, run, watchbill } = install({ ...sharedServers(databaseUrl), CLAUDE_CONFIG_DIR: 'claude' });
  const rootDirectory = realpathSync(cwd);
  createRepository(rootDirectory);
  writeFileSync(join(rootDirectory, 'agent.mjs'), agentProgram);
  // Without a name in this file, `up` names the machine after the host.
  await run('relay', 'set', 'finished', '--run', 'exec:true');
  writeFileSync(join(home.root, 'machine.json'), JSON.stringify({ name: 'workstation' }), { mode: 0o600 });
  writeFileSync(join(rootDirectory, '.env'), 'WATCHBILL_LANES=4\n');
  const up = watchbill('up', '--json');
  await summaryOf(up);

  const addAgent = (name: string, ...options: string[]) =>
    run('agent', 'add', name, '--run', `exec:"${process.execPath}" "${rootDirectory}/agent.mjs" ${name}`, ...options);
  await addAgent('finished', '--room', 'first');
  await addAgent('interrupted', '--room', 'second', '--env', 'GREETING', '--model', 'test-model', '--effort', 'low');
  await addAgent('builder', '--repo', 'repository', '--check', 'test -e feature.txt', '--allow', 'commit');
  await run('connect', 'claude', '--as', 'terminal');
  for (const room of ['first', 'second']) await run('say', room, 'Why is it slow?', '--wait', '0');
  await run('item', 'add', 'Add the feature', '--assign', 'builder');
  for (const name of ['finished', 'interrupted', 'builder'])
    await expect.poll(() => existsSync(join(rootDirectory, `${name}.starts`)), pollOptions).toBe(true);
  const listLaunchStates = async () =>
    JSON.parse(await run('launch', 'list', '--json')).launches.map(({ state }) => state);
  await expect.poll(listLaunchStates, pollOptions).toEqual(Array(3).fill('succeeded'));

  up.kill('SIGKILL');
  await up;
  writeFileSync(join(rootDirectory, 'finished.continue'), '');
  const turnDirectories = readdirSync(join(home.root, 'turns')).map((name) => join(home.root, 'turns', name));
  const hasResult = (directory: string) => existsSync(join(directory, 'result.json'));
  await expect.poll(() => turnDirectories.filter(hasResult), pollOptions).toHaveLength(1);
  for (const directory of turnDirectories.filter((directory) => !hasResult(directory))) {
    const { process: identity } = JSON.parse(readFileSync(join(directory, 'custody.json'), 'utf8'));
    process.kill(-Number.parseInt(identity, 10), 'SIGKILL');
  }

  const files = `${formatJson(readFiles(rootDirectory), 1)}\n`;
  const replacements = [
    ...getPathPlaceholders(cwd),
    ...createTokenReplacements(files),
    ...createIdentityReplacements(files),
  ];
  await run('backup', 'backup.jsonl.gz');
  writeFixture('home/files.json', applyReplacements(files, replacements));
  writeFixture('home/backup.jsonl.gz', rewriteBackup(join(cwd, 'backup.jsonl.gz'), replacements));
});
