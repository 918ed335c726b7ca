import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { startReceiver } from '../support/web.ts';
import { type ModelRequest, type Step, say, shell, tool, write } from './support/index.ts';
import { startTeam } from './support/team.ts';

const slowPollOptions = { timeout: 200_000, interval: 200 };

/**
 * A model script that writes a test for its item and runs the check as instructed. Appends each run's output to
 * `checks`.
 */
function createWorkerScript(checks: { harness: string; output: string }[]) {
  const plans = new Map<string, ((newText: string) => Step)[]>();
  return ({ conversation, newText, text, harness }: ModelRequest): Step => {
    if (newText.includes('Your mail:')) {
      const ref = /Watchbill says \(\w+, (WB-\d)\)/.exec(text)?.[1] as string;
      let fence = 0;
      plans.set(conversation, [
        () => tool('items_claim', { ref }),
        (result) => {
          fence = Number(/fence\W+(\d+)/.exec(result)?.[1]);
          return write(`${ref}.test.js`, `require('node:test')('${ref} adds up', () => require('cents'));\n`);
        },
        () => shell(/exactly as written: (.*)/.exec(text)?.[1] ?? 'false'),
        (output) => {
          checks.push({ harness, output });
          return shell('git add -A && git commit -m work');
        },
        () => tool('items_report', { ref, fence, kind: 'outcome', text: 'Written and tested.' }),
      ]);
    }
    return plans.get(conversation)?.shift()?.(newText) ?? say('Done.');
  };
}

const project = {
  'package.json': '{"name":"shop","scripts":{"test":"node --test"},"dependencies":{"cents":"file:cents"}}',
  'cents/package.json': '{"name":"cents","version":"1.0.0"}',
  'cents/index.js': '',
  '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n',
  '.gitignore': 'node_modules\n',
};

test('the overnight guide works as written, for two nights', async () => {
  const checks: Parameters<typeof createWorkerScript>[0] = [];
  const { user, home, owner, model } = await startTeam(createWorkerScript(checks), { OPENAI_API_KEY: 'dummy' });
  const config = join(user.home, '.codex/config.toml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('SCRIPTED_API_KEY', 'OPENAI_API_KEY'));
  const ntfyReceiver = await startReceiver(() => ({ body: { id: 'a', event: 'message' } }));
  const shop = await user.repository('home/shop');
  for (const [name, text] of Object.entries(project)) {
    mkdirSync(dirname(join(shop, name)), { recursive: true });
    writeFileSync(join(shop, name), text);
  }
  const env = { ...user.env, WATCHBILL_HOME: home.root };
  const npx = `npx() { shift; node "${resolve('dist/cli/main.js')}" "$@"; }`;
  const runShell = async (lines: string) =>
    (
      await execa('sh', ['-ec', `${npx}\n${lines.replace('https://ntfy.sh', ntfyReceiver.url)}`], {
        env,
        extendEnv: false,
      })
    ).stdout;
  await runShell('cd ~/shop; npm install; git add -A; git commit -m Shop');
  const blocks = [...readFileSync('docs/overnight.md', 'utf8').matchAll(/```sh\n(.*?)```/gs)].map(([, lines]) => lines);
  const [morning, keep, discard] = blocks.splice(-3);
  const countDoneItems = async () => (await owner.items.list({ status: 'done' })).items.length;

  for (const block of blocks) await runShell(block);
  await expect.poll(countDoneItems, slowPollOptions).toBe(5);
  expect(await runShell(morning)).toMatch(/5 done.*Land WB-5: Add a total function.*5 files changed/s);
  expect(new Set(checks.map(({ harness }) => harness))).toEqual(new Set(['claude', 'codex']));
  for (const { output } of checks) expect(output).toMatch(/pass [1-5].*fail 0/s);
  await expect
    .poll(() => ntfyReceiver.received.map(({ body }) => body).join(), slowPollOptions)
    .toContain('Add a total function');
  await runShell(keep);

  await runShell(
    'cd ~/shop; touch by-day; git add by-day; git commit -m Day; npx watchbill item add "Print a receipt"',
  );
  await expect.poll(countDoneItems, slowPollOptions).toBe(6);
  expect(await user.git(shop, 'diff', '--name-only', 'main', 'watchbill/default')).toBe('WB-6.test.js');
  await runShell(discard);
  expect([
    existsSync(join(shop, 'WB-5.test.js')),
    await user.git(shop, 'status', '--porcelain'),
    model.blockedHosts,
  ]).toEqual([true, '', []]);
}, 300_000);

test('an agent can run a check that is a compound shell command', async () => {
  const checks: Parameters<typeof createWorkerScript>[0] = [];
  const { run, repository, owner } = await startTeam(createWorkerScript(checks));
  const check = `cd . && N=$(ls | wc -l); echo 'found' "$N" | tee /dev/null`;
  for (const harness of ['claude', 'codex']) {
    const flags = ['--repo', repository, '--check', check, '--allow', 'commit', '--env', 'SCRIPTED_API_KEY'];
    await run('agent', 'add', harness, '--run', harness, ...flags);
    await owner.items.create({ title: `For ${harness}`, assign: harness });
  }
  await expect.poll(async () => (await owner.items.list({ status: 'done' })).items.length, slowPollOptions).toBe(2);
  expect(checks.map(({ output }) => output)).toEqual(Array(2).fill(expect.stringMatching(/found +[12]/)));
}, 300_000);
