import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writePrivateFile } from '../../../src/cli/local/private-file.ts';
import { syncLogin } from '../../../src/relay/sandbox/login-sync.ts';
import { pollOptions, scratchDirectory } from '../../cli/local/support.ts';

const createPath = () => join(scratchDirectory(), 'auth.json');
const readText = (path: string) => readFileSync(path, 'utf8');
const login = (token: string) => JSON.stringify({ refresh_token: token });

test('a refresh in one sandbox reaches the user and another sandbox while both run', async () => {
  const [userPath, firstPath, secondPath] = [createPath(), createPath(), createPath()];
  writeFileSync(userPath, login('first'));
  using _first = syncLogin(userPath, firstPath);
  using _second = syncLogin(userPath, secondPath);

  writePrivateFile(firstPath, login('second'));
  await expect.poll(() => [userPath, secondPath].map(readText), pollOptions).toEqual(Array(2).fill(login('second')));
  writeFileSync(userPath, login('third'));
  await expect.poll(() => [firstPath, secondPath].map(readText), pollOptions).toEqual(Array(2).fill(login('third')));
});

test.each([
  ['blanked', (path: string) => writeFileSync(path, login(''))],
  ['truncated', (path: string) => writeFileSync(path, '{"refresh')],
  ['deleted', (path: string) => rmSync(path)],
  [
    'replaced with a symlink',
    (path: string) => {
      writeFileSync(`${path}.secret`, '{"token":"owner"}');
      rmSync(path);
      symlinkSync(`${path}.secret`, path);
    },
  ],
])('a copy that is %s leaves the user’s login as it was', (_, damage) => {
  const [userPath, copyPath] = [createPath(), createPath()];
  writeFileSync(userPath, login('first'));
  {
    using _sync = syncLogin(userPath, copyPath);
    damage(copyPath);
  }
  expect(readText(userPath)).toBe(login('first'));
});

test('a sandbox cannot create a login that the user does not have', () => {
  const [userPath, copyPath] = [createPath(), createPath()];
  {
    using _sync = syncLogin(userPath, copyPath);
    writeFileSync(copyPath, login('planted'));
  }
  expect(existsSync(userPath)).toBe(false);
});
