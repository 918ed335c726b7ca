import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getIdentityPid } from '../../src/cli/local/process-identity.ts';
import { daemonIn } from '../cli/local/support.ts';
import { startGitHub } from '../support/github.ts';
import {
  createSequentialScript,
  harnesses,
  type ModelRequest,
  type Step,
  say,
  shell,
  tool,
  write,
} from './support/index.ts';
import { startTeam } from './support/team.ts';

// The model is told the check, so its message has quotes that its output lacks.
const check = 'sleep 0.3; test ! -e 3.txt || test -e 3-test.txt || { echo 3.txt has no "test"; exit 1; }';
const slowPollOptions = { timeout: 240_000, interval: 100 };

/**
 * A model script that completes item N by writing N.txt. Items 1 and 2 also write different content to notes.txt, so
 * the second to land conflicts. Item 3 omits its test. The plan restarts at each prompt, as a model's would after an
 * interruption.
 */
function createWorkerScript() {
  const plans = new Map<string, ((newText: string) => Step)[]>();
  return ({ conversation, newText, text }: ModelRequest): Step => {
    if (newText.includes('Your mail:')) {
      const ref = /Watchbill says \(\w+, (WB-\d)\)/.exec(text)?.[1] as string;
      const n = ref.slice(3);
      const edits = text.includes('it conflicts with')
        ? [shell(`sed -i '/^[<=>]\\{7\\}/d' notes.txt`)]
        : text.includes('3.txt has no test')
          ? [write('3-test.txt', 'tested\n')]
          : [write(`${n}.txt`, `${n}\n`), ...(n <= '2' ? [write('notes.txt', `note ${n}\n`)] : [])];
      let fence = 0;
      plans.set(conversation, [
        () => tool('items_claim', { ref }),
        (result) => {
          fence = Number(/fence\W+(\d+)/.exec(result)?.[1]);
          return edits[0];
        },
        ...edits.slice(1).map((edit) => () => edit),
        () => shell('git add -A && git commit -m work'),
        () => tool('items_report', { ref, fence, kind: 'outcome', text: `Wrote ${n}.txt.` }),
      ]);
    }
    return plans.get(conversation)?.shift()?.(newText) ?? say('Done.');
  };
}

test.each(['', ', with kill -9 of everything halfway'])(
  'two agents per harness land six dependent items in one repository%s',
  async (isKilled) => {
    const team = await startTeam(createWorkerScript());
    const { run, repository, user, home } = team;
    const git = (...args: string[]) => user.git(repository, ...args);
    writeFileSync(join(repository, 'draft.txt'), 'staged\n');
    await git('add', 'draft.txt');
    writeFileSync(join(repository, 'draft.txt'), 'edited again\n');
    const readCheckoutState = async () => [
      await git('status', '--porcelain', '--branch'),
      await git('rev-parse', 'HEAD'),
      await git('diff'),
    ];
    const before = await readCheckoutState();

    await run('pause');
    await run('policy', 'set', 'work.accept', 'landed');
    for (const [name, harness] of Object.entries({ c1: 'claude', x1: 'codex', c2: 'claude', x2: 'codex' })) {
      const flags = [
        '--repo',
        repository,
        '--check',
        check,
        '--allow',
        'commit',
        '--allow-command',
        'sed',
        '--env',
        'SCRIPTED_API_KEY',
      ];
      await run('agent', 'add', name, '--run', harness, '--takes-work', ...flags);
    }
    const after = [[], [], [], [], ['1', '2'], ['3', '4', '5']];
    for (const [index, refs] of after.entries())
      await team.owner.items.create({ title: `Part ${index + 1}; $(touch pwned)`, after: refs });
    await run('resume');

    let { owner } = team;
    const wasPromptedWith = (expectedText: string) =>
      team.model.requests.some(({ newText }) => newText.includes(expectedText));
    const countDoneItems = async () => (await owner.items.list({ status: 'done' })).items.length;
    if (isKilled) {
      await expect.poll(countDoneItems, slowPollOptions).toBeGreaterThanOrEqual(2);
      // A turn that restarted before its first edit would have the other note merged in, and would not conflict.
      await expect.poll(() => wasPromptedWith('it conflicts with'), slowPollOptions).toBe(true);
      const daemons = [home.postgres, home.temporal].map((directory) => getIdentityPid(daemonIn(directory)));
      for (const pid of [team.pid, ...daemons]) process.kill(pid, 'SIGKILL');
      for (const session of readdirSync(join(home.root, 'turns'))) {
        const file = join(home.root, 'turns', session, 'custody.json');
        const group = existsSync(file) ? -getIdentityPid(JSON.parse(readFileSync(file, 'utf8')).process) : undefined;
        await Promise.resolve()
          .then(() => group && process.kill(group, 'SIGKILL'))
          .catch(() => 'it had ended');
      }
      await team.process;
      ({ owner } = await team.up());
    }
    await expect.poll(countDoneItems, slowPollOptions).toBe(6);

    const landed = (await git('log', '--first-parent', '--format=%s', 'main..watchbill/default')).split('\n');
    expect(landed.map((subject) => /WB-\d/.exec(subject)?.[0]).sort()).toEqual(
      [1, 2, 3, 4, 5, 6].map((n) => `WB-${n}`),
    );
    expect((await git('ls-tree', '--name-only', 'watchbill/default')).split('\n')).toEqual([
      '1.txt',
      '2.txt',
      '3-test.txt',
      '3.txt',
      '4.txt',
      '5.txt',
      '6.txt',
      'notes.txt',
    ]);
    expect((await git('show', 'watchbill/default:notes.txt')).split('\n').sort()).toEqual(['note 1', 'note 2']);
    expect(await git('ls-tree', '--name-only', 'watchbill/wb-6-part-6-touch-pwned')).toContain('5.txt');
    expect([wasPromptedWith('it conflicts with'), wasPromptedWith('3.txt has no test')]).toEqual([true, true]);

    expect([await readCheckoutState(), await git('worktree', 'list')]).toEqual([
      before,
      expect.not.stringContaining('[watchbill/wb-'),
    ]);
    expect(await run('recap')).toMatch(/6 done.*WB-6 .*landed as \w{8}; branch watchbill\/wb-6.*agent\/c1/s);
  },
  300_000,
);

test.each(harnesses)(
  '%s pushes its branch to origin, and the merge of its pull request closes the item and removes the worktree',
  async (harness) => {
    const github = await startGitHub();
    const branch = 'watchbill/wb-1-add-an-index';
    github.set(7, { headRefName: branch, autoMergeRequest: {} });
    const script = createSequentialScript(
      tool('items_claim', { ref: 'WB-1' }),
      write('index.sql', 'create index;\n'),
      shell('git add -A && git commit -m work && git push origin HEAD'),
      tool('items_land', { ref: 'WB-1', fence: 1, pullRequest: github.url(7) }),
      say('Done.'),
    );
    const variables = { GITHUB_TOKEN: github.settings.token, GITHUB_API_URL: github.settings.apiUrl };
    const { run, repository, user, owner } = await startTeam(script, variables);
    const git = (...args: string[]) => user.git(repository, ...args);
    await git('init', '--bare', '../origin.git');
    await git('remote', 'add', 'origin', join(user.root, 'origin.git'));
    await git('push', 'origin', 'main');
    await run('policy', 'set', 'landings.readSeconds', '0.2');
    await run(
      'agent',
      'add',
      'a',
      '--run',
      harness,
      '--repo',
      repository,
      '--allow',
      'push',
      '--env',
      'SCRIPTED_API_KEY',
    );
    await run('item', 'add', 'Add an index', '--assign', 'a', '--accept', 'landed');

    await expect
      .poll(() => run('item', 'show', 'WB-1'), slowPollOptions)
      .toContain('queue-entry=absent merge-when-ready=armed');
    expect(await git('-C', '../origin.git', 'ls-tree', '--name-only', branch)).toBe('index.sql');
    github.set(7, { state: 'MERGED', mergedAt: new Date().toISOString(), mergeCommit: { oid: 'abc123' } });
    await expect.poll(() => run('item', 'show', 'WB-1'), slowPollOptions).toMatch(/^done.*landed as abc123/m);
    // The turn that is notified of the merge runs in the worktree, and its session ends afterwards.
    await expect.poll(async () => (await owner.sessions.list()).sessions, slowPollOptions).toEqual([]);
    await expect.poll(() => git('worktree', 'list'), slowPollOptions).not.toContain(branch);
  },
  300_000,
);
