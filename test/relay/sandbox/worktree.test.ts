import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useFleet } from '../../support/fleet.ts';
import { startPackageRegistry } from '../../support/package-registry.ts';
import { slowPollOptions, startSandboxFixture, writeFiles } from '../../support/sandbox.ts';
import { startReceiver } from '../../support/web.ts';

const startFleet = useFleet();

/** A shell command that claims the item of the wake, and then runs the JavaScript `next`. */
const claimThen = (next: string) => `node -e '
  const call = async (name, input) => (await fetch(process.env.WATCHBILL_URL + "/api/v1/" + name, {
    method: "POST", body: JSON.stringify(input),
    headers: { authorization: "Bearer " + process.env.WATCHBILL_TOKEN, "content-type": "application/json" },
  })).json();
  const { item: ref } = require(process.env.WATCHBILL_WAKE_FILE).messages.findLast(({ item }) => item);
  call("items.claim", { ref }).then(({ fence }) => ${next})'`;
const claim = claimThen('fence');
const reportOutcome = claimThen('call("items.report", { ref, fence, kind: "outcome", text: "Done." })');

async function start(check: string, files: Record<string, string> = { 'shared.txt': 'base\n' }) {
  const fixture = await startSandboxFixture(
    await startFleet({ timers: 'workflows', policy: { 'work.accept': 'landed', 'work.attempts': 1 } }),
  );
  const { fleet, user, repository, machine } = fixture;
  writeFiles(repository, files);
  await user.git(repository, 'add', '--all');
  await user.git(repository, 'commit', '--message=Shop');
  await fixture.addAgent('a', 'exec', '--repo', repository, '--check', check);
  let ref = '';
  const createItem = async () => {
    ({ ref } = await fleet.owner.items.create({ title: 'Tide', assign: 'a' }));
  };
  return {
    ...fixture,
    createItem,
    wakeItem: async () =>
      fleet.owner.messages.send({ to: (await fleet.owner.sessions.list()).sessions[0].id, text: 'Go on.' }),
    git: (...args: string[]) => user.git(repository, ...args),
    getWorktree: () => globSync(join(machine.home.root, 'worktrees/*/wb-*-tide'))[0],
    waitForLanding: () =>
      expect.poll(async () => (await fleet.owner.items.get({ ref })).status, slowPollOptions).toBe('done'),
  };
}

test('a check installs from the configured registry, and reads no secret and writes nothing outside', async () => {
  const registry = await startPackageRegistry();
  const check = 'npm ci && npm test && sh probe.sh';
  const { runScript, createItem, waitForLanding, user, machine, repository, git } = await start(
    check,
    registry.projectFiles,
  );
  writeFiles(user.home, { '.npmrc': registry.npmrc, '.ssh/id': 'key' });
  writeFiles(machine.home.root, { 'owner.token': 'key' });
  const denied = [
    `cat '${machine.home.tokenFile}'`,
    `cat ${user.home}/.ssh/id`,
    `touch ${repository}/planted`,
    'git branch planted',
    'echo > .git',
  ];
  const probe = denied.map((command) => `if ${command}; then exit 1; fi`).join('\n');

  await runScript('a', `cat > probe.sh <<'END'\n${probe}\nEND\n${reportOutcome}`, createItem);

  await waitForLanding();
  expect(registry.requestedPaths).toEqual(['/cents.tgz']);
  expect(await git('diff', '--name-only', 'main', 'watchbill/default')).toBe('probe.sh');
});

test('a filter script that an agent wrote runs in a sandbox when the relay commits and merges', async () => {
  const { runScript, createItem, waitForLanding, user, git, readUserFile } = await start('true', {
    'filter.sh': 'cat\n',
  });
  await git('config', 'filter.tidy.clean', 'sh filter.sh');
  writeFiles(user.home, { '.ssh/id': 'key' });
  const filter = `touch ${user.home}/planted; git update-ref refs/heads/main watchbill/default~0^ 2>&-; cat ${user.home}/.ssh/id 2>&-; echo filtered`;
  const main = await git('rev-parse', 'main');

  await runScript(
    'a',
    `echo '${filter}' > filter.sh; echo '*.txt filter=tidy' > .gitattributes; touch new.txt; ${reportOutcome}`,
    createItem,
  );

  await waitForLanding();
  expect(await git('show', 'watchbill/default:new.txt')).toBe('filtered');
  expect([readUserFile('planted'), await git('rev-parse', 'main')]).toEqual([undefined, main]);
});

test('staged files, a stash and an unfinished merge last from one turn to the next', async () => {
  const { runScript, createItem, wakeItem, getWorktree, user } = await start('true');
  const firstScript = `${claim}
    branch=$(git branch --show-current); echo stashed > shared.txt; git stash -q
    git switch -qc side; echo side > shared.txt; git commit -qam Side
    git switch -q "$branch"; echo mine > shared.txt; git commit -qam Mine
    git merge side; echo staged > staged.txt; git add staged.txt`;
  await runScript('a', firstScript, createItem);
  const expectedStatus = 'UU shared.txt\nA  staged.txt';
  expect(await user.git(getWorktree(), 'status', '--short')).toBe(expectedStatus);
  expect(await user.git(getWorktree(), 'show', ':staged.txt')).toBe('staged');

  const output = await runScript(
    'a',
    'git status --short; git show stash:shared.txt; git log -1 --format=%s MERGE_HEAD',
    wakeItem,
  );

  expect(output).toBe(`${expectedStatus}\nstashed\nSide\n`);
});

test('the commits of a turn that was killed are imported before the next', async () => {
  const { fleet, toolsDirectory, runScript, runTurn, createItem, wakeItem, getWorktree, getItemBranch, git, machine } =
    await start('true');
  writeFiles(toolsDirectory, { 'script.sh': `${claim}; git commit --allow-empty -m Tide; touch committed; sleep 600` });
  await runTurn('a', async () => {
    await createItem();
    await expect.poll(() => existsSync(`${getWorktree()}/committed`), slowPollOptions).toBe(true);
    const record = JSON.parse(readFileSync(globSync(join(machine.home.root, 'turns/*/custody.json'))[0], 'utf8'));
    process.kill(Number.parseInt(record.process, 10), 'SIGKILL');
  });
  expect((await fleet.owner.evidence.get({ of: 'a' })).turns[0].ending).toBe('lost');

  expect(await runScript('a', 'git log -1 --format=%s', wakeItem)).toBe('Tide\n');

  expect(await git('log', '-1', '--format=%s', await getItemBranch())).toBe('Tide');
  expect(globSync(`${getWorktree()}/.{claude,mcp.json}`)).toEqual([]);
});

test('a symlink in the private git directory or the home directory leaks and overwrites nothing', async () => {
  const { runScript, createItem, wakeItem, machine } = await start('true');
  writeFiles(machine.home.root, { 'owner.token': 'owner-key', 'directory/file': 'intact' });
  const plant = `${claim}; g=$(git rev-parse --absolute-git-dir)
    for name in index MERGE_MSG packed-refs shallow; do ln -sfn '${machine.home.tokenFile}' "$g/$name"; done
    rm -r ~/.cargo ~/go; ln -s '${machine.home.root}/directory' ~/.cargo; ln -s '${machine.home.root}/directory' ~/go`;
  await runScript('a', plant, createItem);

  const output = await runScript(
    'a',
    'grep -rl owner-key "$(git rev-parse --absolute-git-dir)" ~; git status --short; git branch --show-current',
    wakeItem,
  );

  expect(output).toMatch(/^watchbill\/wb-\d+-tide\n$/);
  expect(readFileSync(machine.home.tokenFile, 'utf8')).toBe('owner-key');
  expect(globSync('*', { cwd: join(machine.home.root, 'directory') })).toEqual(['file']);
});

test('at push, git signs in to an HTTP remote with the owner’s password for it, which the evidence omits', async () => {
  const remote = await startReceiver(() => ({ status: 401, headers: { 'www-authenticate': 'Basic realm="git"' } }));
  const { addAgent, runTurn, user, repository } = await startSandboxFixture(await startFleet({ timers: 'workflows' }));
  const password = 'password-of-the-remote';
  writeFiles(user.home, {
    '.git-credentials': `${remote.url.replace('//', `//sam:${password}@`)}\nhttps://sam:other-password@other.test\n`,
  });
  await user.git(repository, 'config', '--global', 'credential.helper', 'store');
  await user.git(repository, 'remote', 'add', 'origin', `${remote.url}/shop.git`);
  await addAgent(
    'a',
    'exec',
    '--allow',
    'push',
    '--run',
    'exec:git push origin main; env | grep -i password >&2; cat ~/.git-credential? >&2',
  );

  const evidence = (await runTurn('a')).lines.join('\n');

  expect(remote.received.at(-1)?.headers.authorization).toBe(`Basic ${btoa(`sam:${password}`)}`);
  expect(evidence).toContain('=[secret]');
  expect(evidence).not.toMatch(/password-of|other-password/);
});

test.each([
  ['SHA-256 ids', ['init', '--object-format=sha256'], []],
  ['missing blobs', ['init'], ['--filter=blob:none', '--no-checkout']],
])('an agent commits in a clone with %s', async (_, initArgs, cloneArgs) => {
  const fleet = await startFleet({ timers: 'workflows' });
  const { addAgent, runScript, user, getItemBranch } = await startSandboxFixture(fleet);
  const [origin, clone] = [join(user.root, 'origin'), join(user.home, 'clone')];
  await user.git(user.root, ...initArgs, origin);
  writeFiles(origin, { 'chart.txt': 'Soundings\n' });
  for (const args of [
    ['config', 'uploadpack.allowFilter', 'true'],
    ['add', '--all'],
    ['commit', '--message=Chart'],
  ])
    await user.git(origin, ...args);
  await user.git(user.root, 'clone', ...cloneArgs, `file://${origin}`, clone);
  await addAgent('a', 'exec', '--repo', clone);

  await runScript('a', 'echo Tides >> chart.txt; git commit -qam Tide', () =>
    fleet.owner.items.create({ title: 'Tide', assign: 'a' }),
  );

  expect(await user.git(clone, 'show', `${await getItemBranch()}:chart.txt`)).toBe('Soundings\nTides');
});
