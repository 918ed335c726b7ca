import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import {
  createScratchHome,
  createSequentialScript,
  harnesses,
  programs,
  say,
  shell,
  startModel,
  write,
} from './support/index.ts';

const flags = {
  claude: ['--print', '--permission-mode', 'acceptEdits'],
  codex: ['exec', '--sandbox', 'workspace-write'],
};

test.each(harnesses)('%s follows a model script, and contacts no other host', async (harness) => {
  const model = await startModel(
    createSequentialScript(write('note.txt', 'tide tables\n'), shell('cat note.txt'), say('Noted.')),
  );
  const user = createScratchHome(model);
  onTestFinished(() => model.close().finally(user.remove));
  const cwd = await user.repository();

  const options = { cwd, env: user.env, extendEnv: false, input: 'Take a note.' };
  const { stdout } = await execa(programs[harness], flags[harness], options);

  expect(stdout).toBe('Noted.');
  expect(readFileSync(join(cwd, 'note.txt'), 'utf8')).toBe('tide tables\n');
  expect(model.requests).toMatchObject([1, 2, 3].map((count) => ({ harness, count })));
  expect(model.requests[2].text).toContain('Take a note.');
  expect(model.requests[2].newText).toContain('tide tables');
  expect(model.requests[2].newText).not.toContain('Take a note.');
  expect(model.blockedHosts).toEqual([]);
});
