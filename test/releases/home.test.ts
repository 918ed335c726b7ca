import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/http/index.ts';
import { useDatabase } from '../support/database.ts';
import { pollOptions } from '../support/fleet.ts';
import { install, sharedServers, summaryOf } from '../support/installation.ts';
import { listReleaseDirectories } from './directories.ts';
import { createRepository, getPathPlaceholders, type HomeFiles } from './home-files.ts';
import { applyReplacements, copyBackup, invertReplacements } from './placeholders.ts';

/** Recreates the recorded installation in a scratch directory, and starts `watchbill up` on it. */
async function startRecordedHome(directory: string, databaseUrl: string) {
  const { cwd, home, run, watchbill } = install({ ...sharedServers(databaseUrl), GREETING: 'hello' });
  const replacements = invertReplacements(getPathPlaceholders(cwd));
  const files: HomeFiles = JSON.parse(
    applyReplacements(readFileSync(join(directory, 'home/files.json'), 'utf8'), replacements),
  );
  const runGit = createRepository(cwd);
  const worktree = dirname(Object.keys(files).find((path) => path.endsWith('/feature.txt')));
  runGit('branch', 'watchbill/default');
  runGit('worktree', 'add', '--quiet', '-b', `watchbill/${basename(worktree)}`, join(cwd, worktree));
  for (const [path, { mode, text }] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text, { mode });
  }
  for (const name of ['finished', 'interrupted', 'builder']) writeFileSync(join(cwd, `${name}.continue`), '');
  // The changelog's upgrade step: this agent's program writes its start marker outside its worktree.
  await run('relay', 'set', 'builder', '--allow-path', cwd);
  await run('restore', copyBackup(join(directory, 'home/backup.jsonl.gz'), cwd, replacements));
  const { url } = await summaryOf(watchbill('up', '--json'));
  return { cwd, home, files, runGit, owner: connect({ url, token: files['a home/owner.token'].text }) };
}

describe.each(listReleaseDirectories())('the home in %s', (directory) => {
  const databaseUrl = useDatabase({ migrated: false });

  test('up completes its turns, lands its worktree and serves its connected harness', async () => {
    const { cwd, home, files, runGit, owner } = await startRecordedHome(directory, databaseUrl);
    const listReplies = async (room: string) =>
      (await owner.messages.list({ room })).messages.filter(({ from }) => from === 'agent').map(({ text }) => text);

    await expect.poll(() => listReplies('first'), pollOptions).toEqual(['Reply from finished']);
    await expect.poll(() => listReplies('second'), pollOptions).toEqual(['Reply from interrupted: hello']);
    // The item stays in review here, because the chief waits for `downtime.graceMinutes` after a restart.
    await expect
      .poll(() => owner.items.get({ ref: 'WB-1' }), pollOptions)
      .toMatchObject({ landing: { state: 'landed' } });
    expect(runGit('show', 'watchbill/default:feature.txt')).toBe('Uncommitted work');
    // The reply of `finished` comes from its result file, so its program must not start again.
    expect(
      readdirSync(cwd)
        .filter((name) => name.endsWith('.starts'))
        .sort(),
    ).toEqual(['builder.starts', 'interrupted.starts']);
    await expect.poll(() => readdirSync(join(home.root, 'turns')), pollOptions).toEqual([]);
    expect((await owner.machines.list()).machines).toMatchObject([{ name: 'workstation', connected: true }]);

    // The harness's settings name files in dist/ and in the home, and an upgrade does not rewrite them.
    await owner.messages.send({ to: 'terminal', text: 'Check the build.' });
    const [{ command }] = JSON.parse(files['claude/settings.json'].text).hooks.UserPromptSubmit[0].hooks;
    const input = JSON.stringify({ session_id: 'terminal', hook_event_name: 'UserPromptSubmit' });
    expect((await execa('/bin/sh', ['-c', command], { input, extendEnv: false })).stdout).toContain('Check the build.');

    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport(JSON.parse(files['claude/.claude.json'].text).mcpServers.watchbill));
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: 'items_get', arguments: { ref: 'WB-1' } });
    expect(JSON.parse(content[0].text)).toMatchObject({ title: 'Add the feature' });
  });
});
