import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory } from '../cli/local/support.ts';
import { createProject } from './project.ts';

/** Commits the working tree to a new repository, so that uncommitted changes are tested too. */
async function createSnapshotRepository(): Promise<string> {
  const repository = scratchDirectory();
  const { stdout } = await execa`git ls-files -z --cached --others --exclude-standard`;
  for (const path of stdout.split('\0').filter(existsSync)) cpSync(path, join(repository, path));
  const run = execa({ cwd: repository, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await run`git init`;
  await run`git add --all`;
  await run`git -c user.name=Test -c user.email=test@example.test commit --message Snapshot`;
  return repository;
}

test('npm install from a git URL builds the package, and its demo passes', { timeout: 600_000 }, async () => {
  const { project, inProject } = createProject();
  onTestFinished(() => rmSync(project, { recursive: true, force: true }), 120_000);
  await inProject`npm install --no-audit --no-fund git+file://${await createSnapshotRepository()}`;

  const { stdout } = await inProject`npx --no watchbill demo --json`;
  expect(JSON.parse(stdout)).toMatchObject({ ok: true });
});
