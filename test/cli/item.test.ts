import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';

const start = useFleet();

async function startCli() {
  const { url, token } = await (await start()).serve();
  const cli = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token });
  const add = async (...args: string[]) => JSON.parse(await cli.run('item', 'add', ...args, '--json')).ref;
  return { ...cli, add };
}

test('item commands accept loosely formatted arguments', async () => {
  const { run, add, cwd } = await startCli();
  writeFileSync(join(cwd, 'body.md'), '\ufeffOne\r\nTwo\r\n');
  const after = [await add('First'), await add('Second')];
  const ref = await add('Third', '--after', after.join(' '), '--body-file', 'body.md', '--accept', 'Auto');
  const shown = await run('item', 'show', ref);
  expect(shown).toContain(`waits for ${after.join(', ')}\nAccept: auto\nAdded by: owner\n`);
  expect(shown).toMatch(/\n\n {4}One\n {4}Two$/);
  expect(await run('item', 'list', '--status', 'In review')).toBe('No item is in review.');
});

test('item commands reject arguments that would be ignored', async () => {
  const { run, add, watchbill, cwd } = await startCli();
  writeFileSync(join(cwd, 'empty.md'), '\n');
  const ref = await add('First');
  await run('item', 'accept', ref);
  for (const [line, cause] of [
    ['item add x --body a --body-file empty.md', 'either --body or --body-file'],
    ['item add x --body-file empty.md', 'empty.md is empty'],
    [`item set ${ref}`, 'Say what to change'],
    [`item block ${ref} why`, 'is done, which does not allow "block". Reopen it first'],
    ['item list done', 'item list takes only options'],
    ['document save a,b empty.md', 'without a comma'],
    ['recap --since 1month', 'Write it like 8h'],
  ] as const) {
    expect(await watchbill(...line.split(' '))).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
  }
});
