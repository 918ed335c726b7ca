import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { getHomePaths } from '../../src/cli/local/home.ts';
import { isRunning } from '../../src/cli/local/process-identity.ts';
import { connect } from '../../src/http/index.ts';
import { cache, daemonIn, scratchDirectory } from './local/support.ts';

const cli = resolve('dist/cli/main.js');
const pollOptions = { timeout: 90_000, interval: 50 };
const timeout = 180_000;

/** Sets user environment variables that would each make the demo fail if it inherited them. */
function startDemo(...args: string[]) {
  const cwd = scratchDirectory();
  const temporary = join(cwd, 'scratch directories');
  mkdirSync(temporary);
  writeFileSync(join(cwd, '.env'), `WATCHBILL_TOPICS=off\nWATCHBILL_PROJECT=mine\nWATCHBILL_CACHE=${cache}\n`);
  const env = {
    PATH: process.env.PATH,
    TMPDIR: temporary,
    WATCHBILL_HOME: join(cwd, 'own home'),
    WATCHBILL_TOKEN: 'wb_mine',
    DATABASE_URL: 'not a URL',
    TEMPORAL_CONFIG_FILE: join(cwd, 'missing.toml'),
    ROUTING_ONE_OF_US: 'false',
  };
  const options = { cwd, env, extendEnv: false, reject: false } as const;
  const child = execa(process.execPath, [cli, 'demo', ...args], { ...options, forceKillAfterDelay: false });
  onTestFinished(async () => void (child.kill() && (await child)));
  const lines: string[] = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line));
  const home = () => getHomePaths(join(temporary, readdirSync(temporary)[0]));
  return {
    child,
    lines,
    options,
    home,
    printed: (text: string) => expect.poll(() => lines.join('\n'), pollOptions).toContain(text),
    processes: () => [home().root, home().postgres, home().temporal].map(daemonIn),
    leftovers: () => [...readdirSync(temporary), ...[env.WATCHBILL_HOME].filter(existsSync)],
    owner: () =>
      connect({
        url: JSON.parse(readFileSync(home().upFile, 'utf8')).url,
        token: readFileSync(home().tokenFile, 'utf8'),
      }),
  };
}

test('demo passes every check regardless of user settings, and cleans up', { timeout }, async () => {
  const demo = startDemo('--json');
  const { exitCode, stdout, stderr } = await demo.child;
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  const { ok, checks } = JSON.parse(stdout);
  expect([ok, checks.filter((check) => !check.ok)]).toEqual([true, []]);
  expect([...new Set(checks.map(({ scene }) => scene))]).toEqual(['election', 'takeover', 'stall', 'crash', 'topics']);
  expect(demo.leftovers()).toEqual([]);
});

test('demo fails with the actual value when a check fails', { timeout }, async () => {
  const demo = startDemo();
  await demo.printed('2. ');
  await demo.owner().topics.record({ run: 'earlier', topics: [{ name: 'Speeding up slow checkout queries' }] });

  const { exitCode, stdout, stderr } = await demo.child;
  expect(exitCode).toBe(1);
  expect(stdout).toContain('✗ Other words, same topic');
  expect(stderr).toMatch(/This did not happen: "Other words.*"times":3/);
  expect(demo.leftovers()).toEqual([]);
});

test('demo removes its processes and directory on SIGINT', { timeout }, async () => {
  const demo = startDemo();
  await demo.printed('2. ');
  const processes = demo.processes();
  expect(processes.filter(isRunning)).toHaveLength(3);
  demo.child.kill('SIGINT');

  expect(await demo.child).toMatchObject({ exitCode: 130, stderr: '' });
  expect([...processes.filter(isRunning), ...demo.leftovers()]).toEqual([]);
});

test('demo --keep leaves the fleet running, and its printed commands succeed', { timeout }, async () => {
  const demo = startDemo('--keep');
  await demo.printed('Ctrl-C stops');
  const owner = demo.owner();
  const statusOf = async (ref: string) => (await owner.items.get({ ref })).status;
  const { items } = await owner.items.list();
  expect(new Set(items.map(({ status }) => status))).toEqual(new Set(['open', 'in-progress', 'in-review']));
  expect((await owner.items.list({ status: 'done' })).items).toHaveLength(2);
  expect((await owner.chief.runs()).runs.length).toBeGreaterThan(1);

  const [finding, ...others] = (await owner.report.get()).findings.filter(({ actionable }) => actionable);
  expect([finding.kind, others]).toEqual(['dead-wait', []]);
  await owner.report.mend({ id: finding.id });
  await expect.poll(() => statusOf(finding.items[0]), pollOptions).toBe('in-review');

  const commands = demo.lines.filter((line) => /^ {2}(export|npx) /.test(line));
  const script = commands.join('\n').replaceAll('npx watchbill', `"${process.execPath}" "${cli}"`);
  const { exitCode, stdout, stderr } = await execa('sh', ['-ec', script], {
    ...demo.options,
    env: { ...demo.options.env, DATABASE_URL: '' },
  });
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  expect(stdout).toContain('qa: (scripted)');
  expect(stdout).toContain('  ops did not take it up in time.\nrelease: (scripted)');
  expect((await owner.messages.why()).election?.lineup).toEqual(['ops', 'release']);
  const added = (await owner.items.list()).items.at(-1);
  expect(added?.title).toBe('Fix the login redirect');
  for (const ref of ['WB-2', added?.ref ?? '']) await expect.poll(() => statusOf(ref), pollOptions).toBe('in-review');

  const processes = demo.processes();
  demo.child.kill('SIGINT');
  expect(await demo.child).toMatchObject({ exitCode: 0, stderr: '' });
  expect([...processes.filter(isRunning), ...demo.leftovers()]).toEqual([]);
});
