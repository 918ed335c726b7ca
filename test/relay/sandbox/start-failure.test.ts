import { chmodSync, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { saveCommand } from '../../../src/relay/commands.ts';
import { createSandboxStartError } from '../../../src/relay/sandbox/diagnosis.ts';
import { scratchDirectory } from '../../cli/local/support.ts';
import { useFleet } from '../../support/fleet.ts';
import { startSandboxFixture, writeFiles } from '../../support/sandbox.ts';

const startFleet = useFleet();
const refusal = 'bwrap: setting up uid map: Permission denied';

test.each([
  [
    { 'proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' },
    'echo kernel.apparmor_restrict_unprivileged_userns=0 | sudo tee',
  ],
  [{ 'proc/sys/user/max_user_namespaces': '0\n' }, 'echo user.max_user_namespaces=15000 | sudo tee'],
  [
    { '.dockerenv': '', 'proc/sys/kernel/apparmor_restrict_unprivileged_userns': '0\n' },
    '--security-opt seccomp=unconfined',
  ],
  [{}, 'RestrictNamespaces='],
])('on a machine with %j, the remedy has %j', (files, remedy) => {
  const root = scratchDirectory();
  writeFiles(root, files);
  expect(createSandboxStartError(refusal, root).message.split('\n')).toEqual([
    `The sandbox cannot start: ${refusal}.`,
    expect.stringContaining(remedy),
    expect.stringContaining('--sandbox off'),
  ]);
});

test('where bubblewrap fails, `relay set` and `doctor` say why, and an agent runs only with --sandbox off', async () => {
  const directory = scratchDirectory();
  writeFiles(directory, {
    bwrap: `#!/bin/sh\ncase $1 in --help|--version) echo 'bubblewrap 0.11.0 --disable-userns';; *) echo '${refusal}' >&2; exit 1;; esac\n`,
  });
  chmodSync(join(directory, 'bwrap'), 0o755);
  const fleet = await startFleet({ timers: 'workflows' });
  const { machine, repository, addAgent, runTurn } = await startSandboxFixture(fleet, {
    env: { PATH: `${directory}${delimiter}${process.env.PATH}` },
  });
  await addAgent('a', 'exec', '--run', 'exec:touch ran', '--sandbox', 'off');
  expect((await fleet.owner.agents.list()).agents).toMatchObject([{ sandbox: 'off' }]);

  expect(await machine.watchbill('relay', 'set', 'a', '--sandbox', 'on')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(refusal),
  });

  // As 0.1.0 stored it.
  saveCommand(machine.home.root, 'a', { run: 'exec:touch ran', cwd: repository, allow: 'read', commands: [], env: [] });
  expect(await machine.watchbill('doctor')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/uid map.*--sandbox off/s),
  });
  expect((await runTurn('a')).lines.join()).toContain(refusal);
  expect(existsSync(join(repository, 'ran'))).toBe(false);
  const { notices } = await fleet.owner.notices.list();
  expect(notices.map(({ text }) => text).join()).toMatch(/uid map.*--sandbox off/);
});
