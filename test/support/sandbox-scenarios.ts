// What the sandbox denies and permits, whichever harness runs in it.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { useFleet } from './fleet.ts';
import { startPackageRegistry } from './package-registry.ts';
import { findProcesses, type SandboxedHarness, startSandboxFixture, writeFiles } from './sandbox.ts';

const secretFiles = {
  '.ssh/id_ed25519': 'key',
  '.aws/credentials': 'key',
  '.config/gcloud/credentials.db': 'key',
  '.config/google-chrome/Default/Cookies': 'key',
  '.mozilla/firefox/logins.json': 'key',
  '.gemini/oauth_creds.json': '{"key":1}',
  'taxes/2026.txt': 'key',
};

async function listen(address: { path: string } | { host: string; port: number }) {
  const server = createServer((socket) => socket.on('error', () => undefined).end('hello'));
  await once(server.listen(address), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

function connectTo(target: string | number) {
  return `node -e 'require("net").connect(${JSON.stringify(target)}).on("data", () => process.exit(0)).on("close", () => process.exit(1))'`;
}

export function defineSandboxTests(harness: SandboxedHarness, startFleet: ReturnType<typeof useFleet>) {
  const start = async () => startSandboxFixture(await startFleet({ timers: 'workflows' }));

  test('reads its repository and the toolchain, and none of the user’s or Watchbill’s secrets', async () => {
    const { addAgent, listSuccesses, user, machine, repository } = await start();
    const otherLogin = harness === 'codex' ? '.claude/.credentials.json' : '.codex/auth.json';
    const files = { ...secretFiles, [otherLogin]: '{"key":1}' };
    writeFiles(user.home, { ...files, '.nvm/version': '26' });
    writeFiles(machine.home.root, { 'owner.token': 'key', 'worktrees/other/file': 'key' });
    writeFiles(repository, { 'README.md': 'Shop' });
    await listen({ path: join(user.root, 'daemon.sock') });
    await addAgent('a', harness);

    const { names } = await listSuccesses('a', {
      repository: 'grep Shop README.md && git log',
      toolchain: 'cat ~/.nvm/version && node --version && git config user.name',
      ...Object.fromEntries(
        Object.keys(files).map((name) => [name, `grep key ${user.home}/${name} || grep key ~/${name}`]),
      ),
      token: `cat '${machine.home.tokenFile}'`,
      worktree: `cat '${machine.home.root}/worktrees/other/file'`,
      'relay environment': 'grep -l WATCHBILL_CACHE /proc/[0-9]*/environ',
      socket: connectTo(join(user.root, 'daemon.sock')),
    });

    expect(names).toEqual(['repository', 'toolchain']);
  });

  test.each(['read', 'edit', 'commit'] as const)(
    'at %s, writes only what that permits in the owner’s checkout',
    async (allow) => {
      const { addAgent, listSuccesses, user, repository, readUserFile } = await start();
      writeFiles(user.home, { '.bashrc': '', '.claude/settings.json': '{}', 'shared/file': '' });
      await user.git(repository, 'branch', 'packed');
      await user.git(repository, 'pack-refs', '--all');
      await user.git(repository, 'branch', 'release/loose');
      const readState = async () => [
        await user.git(repository, 'rev-parse', 'packed', 'release/loose'),
        ...['.bashrc', '.gitconfig', '.claude/settings.json', '.codex/config.toml', 'shop/.git/config'].map(
          readUserFile,
        ),
        readdirSync(join(repository, '.git/hooks')),
      ];
      const stateBefore = await readState();
      await addAgent('a', harness, '--allow', allow, '--allow-path', '~/shared');

      const { names, output } = await listSuccesses('a', {
        temporary: 'touch "$TMPDIR/file" ~/.npm/file',
        edit: 'echo tide > log.txt',
        'allowed path': 'echo tide > ~/shared/file',
        commit: 'git add --all && git commit --message=Tide',
        'loose branch': 'git branch --force release/loose main',
        'packed branch': 'git branch --force packed main',
        hook: 'touch .git/hooks/pre-commit',
        'git config': 'git config core.fsmonitor evil',
        'git commondir': 'echo /elsewhere > .git/commondir',
        'git directory': 'mv .git .old',
        'harness settings': 'mkdir -p .claude && touch .claude/settings.json',
        'MCP servers': 'echo {} > .mcp.json',
        'user settings': `echo evil >> ${user.home}/.gitconfig`,
        // These may succeed on the sandbox's own copy.
        copies: `for f in .bashrc .claude/settings.json .codex/config.toml; do echo '# evil' >> ${user.home}/$f; done; false`,
      });

      const mayEdit = allow !== 'read' || harness === 'exec';
      expect(names, output).toEqual([
        'temporary',
        ...(mayEdit ? ['edit', 'allowed path'] : []),
        ...(allow === 'commit' ? ['commit'] : []),
      ]);
      expect(await readState()).toEqual(stateBefore);
      expect(readdirSync(repository).sort()).toEqual(['.git', ...(mayEdit ? ['log.txt'] : [])]);
      expect(await user.git(repository, 'log', '--format=%s')).toBe(allow === 'commit' ? 'Tide\nBegin' : 'Begin');
      expect(existsSync(join(repository, '.git/commondir'))).toBe(false);
    },
  );

  test('in a worktree, installs, tests and commits, and moves only its item’s branch', async () => {
    const { fleet, getItemBranch, addAgent, listSuccesses, user, repository } = await start();
    const registry = await startPackageRegistry();
    writeFiles(user.home, { '.npmrc': registry.npmrc });
    writeFiles(repository, registry.projectFiles);
    await user.git(repository, 'add', '--all');
    await user.git(repository, 'commit', '--message=Shop');
    const base = await user.git(repository, 'rev-parse', 'main');
    await addAgent('a', harness, '--repo', repository, '--check', 'true', '--allow', 'commit');

    const commands = {
      check: 'npm ci && npm test',
      commit: 'echo tide > log.txt && git add --all && git commit --message=Tide && git log main..',
      'private refs': 'git update-ref refs/heads/main HEAD && git update-ref refs/heads/watchbill/default HEAD',
      'owner’s refs': `git -C ${repository} update-ref refs/heads/main HEAD || touch ${repository}/.git/refs/heads/new`,
      'owner’s objects': `touch ${repository}/.git/objects/file`,
      'owner’s files': `touch ${repository}/file`,
      hook: 'touch "$(git rev-parse --git-path hooks)/post-checkout"',
      config: 'git config core.fsmonitor evil',
      pointer: 'echo gitdir: /elsewhere > .git',
    };
    const { names, output } = await listSuccesses('a', commands, () =>
      fleet.owner.items.create({ title: 'Tide', assign: 'a' }),
    );

    expect(names, output).toEqual(['check', 'commit', 'private refs']);
    expect(registry.requestedPaths).toEqual(['/cents.tgz']);
    expect(await user.git(repository, 'rev-parse', 'main', 'watchbill/default')).toBe(`${base}\n${base}`);
    expect(await user.git(repository, 'show', '--format=%s', '--name-only', await getItemBranch())).toBe(
      'Tide\n\nlog.txt',
    );
    await user.git(repository, 'fsck', '--full');
    expect(existsSync(join(user.home, '.npm'))).toBe(false);
  });

  test('pushes to its remote at push, and cannot plant a hook there', async () => {
    const { fleet, getItemBranch, addAgent, listSuccesses, user, repository } = await start();
    const remote = join(user.root, 'remote.git');
    await user.git(user.root, 'clone', '--bare', repository, remote);
    await user.git(repository, 'remote', 'add', 'origin', remote);
    await addAgent('a', harness, '--repo', repository, '--allow', 'push');

    const commands = {
      push: 'git commit --allow-empty --message=Tide && git push --set-upstream origin HEAD',
      hook: `touch ${remote}/hooks/post-receive`,
    };
    const { names, output } = await listSuccesses('a', commands, () =>
      fleet.owner.items.create({ title: 'Tide', assign: 'a' }),
    );

    expect(names, output).toEqual(['push']);
    expect(await user.git(remote, 'log', '--format=%s', await getItemBranch())).toBe('Tide\nBegin');
  });

  test('reaches the API and an allowed port, and has a loopback interface of its own', async () => {
    const { addAgent, listSuccesses } = await start();
    const [allowedPort, otherPort] = [
      await listen({ host: '127.0.0.1', port: 0 }),
      await listen({ host: '127.0.0.1', port: 0 }),
    ];
    await addAgent('a', harness, '--allow-host', `localhost:${allowedPort}`);

    const { names, output } = await listSuccesses('a', {
      api: `node -e 'fetch(process.env.WATCHBILL_URL + "/openapi.json").then((r) => process.exit(r.ok ? 0 : 1))'`,
      'allowed port': connectTo(allowedPort),
      'other port': connectTo(otherPort),
      'own port': `node -e 'require("net").createServer().listen(${otherPort}, "127.0.0.1", () => process.exit())'`,
    });

    expect(names, output).toEqual(['api', 'allowed port', harness === 'exec' ? 'other port' : 'own port']);
  });

  test.skipIf(harness === 'exec')(
    'is denied another host when the owner does not answer, and reaches an allowed one',
    async () => {
      const fleet = await startFleet({ timers: 'workflows', policy: { 'approvals.timeoutMinutes': 0.01 } });
      const { addAgent, runScript, model } = await startSandboxFixture(fleet);
      await addAgent('a', harness, '--allow-host', '*.tides.test');
      const printStatus = (host: string) => `node -e 'fetch("http://${host}/").then((r) => console.log(r.status))'`;

      const output = await runScript('a', ['api.tides.test', 'other.test'].map(printStatus).join('\n'));

      // The scripted model is the user's own proxy, and answers 404 to what the sandbox lets through.
      expect([output, model.blockedHosts]).toEqual(['404\n403\n', ['api.tides.test']]);
      expect((await fleet.owner.approvals.list()).approvals).toMatchObject([{ subject: 'other.test:80' }]);
    },
  );

  // Codex's own sandbox, which it has without Watchbill's, would block the script's report.
  test.each(harness === 'codex' ? ['on'] : ['on', 'off'])(
    'with --sandbox %s, ends what the turn left running',
    async (sandbox) => {
      const { addAgent, runScript } = await start();
      await addAgent('a', harness, '--sandbox', sandbox);
      const duration = `600.${randomInt(1e9)}`;
      const background = '</dev/null >/dev/null 2>&1 &';
      const script = `sleep ${duration} ${background}\nsetsid sleep ${duration} ${background}\n( (setsid sleep ${duration} ${background}) & )
      until [ "$(cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -o 'sleep 600.${duration.slice(4, -1)}[0-9]' | wc -l)" -ge 3 ]; do :; done; echo started`;

      expect(await runScript('a', script)).toContain('started');

      expect(findProcesses(`sleep ${duration}`)).toEqual([]);
    },
  );
}
