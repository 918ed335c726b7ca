import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readItems } from '../../src/cli/item-import.ts';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';

const start = useFleet();
const read = (text, options = {}, shared = {}) => readItems(text, shared, options, expect.unreachable).items;

test.each([
  ['plain lines', 'Schema\n\tIn cents.\nAPI (after 1)'],
  ['a checklist', '# Plan\n\n- [ ] **Schema**\n\n  In cents.\n\n## Later\n - [ ] API (After: 1).'],
  ['an indented list under a label', 'Backend:\n  1. Schema\n     In cents.\n  1. API (after 1)'],
  ['a code block', 'Here it is.\n```md\n- Schema\n  In cents.\n- API (after 1)\n```\nEnjoy.'],
  ['no-break spaces', '- [ ] Schema\n  In\tcents.\n- [ ] API (after 1)'.replaceAll(' ', '\u00a0').replace('\t', ' ')],
  ['JSON', '[{"Title": "Schema", "description": "In cents."}, {"title": "API", "after": [1]}]'],
  ['JSON Lines', '{"title": "Schema", "body": "In cents."}\n{"title": "API (after 1)", "priority": null}'],
])('%s', (_, text) => {
  expect(read(text)).toEqual([
    { title: 'Schema', body: 'In cents.', after: [], afterEntries: [] },
    { title: 'API', body: '', after: [], afterEntries: [0] },
  ]);
});

test('a body keeps its bullets, code and indentation', () => {
  const body = '- one\n  - two\n\n```js\n// why\n- [ ] not a box\n```\n# Notes';
  expect(read(`- Fix it (after lunch)\n${body.replace(/^/gm, '  ')}`)).toMatchObject([
    { title: 'Fix it (after lunch)', body },
  ]);
});

test('--chain skips checked entries and orders children before their parent', () => {
  const items = read('- [ ] a\n- [x] b\n- [ ] c\n  - [ ] d\n  - [ ] e\n- [ ] f', { chain: true });
  expect(items.map(({ afterEntries }) => afterEntries)).toEqual([[], [3, 2], [0], [2], [1]]);
});

test('an empty JSON title keeps its position, for the server to refuse', () => {
  expect(read('["", "a"]')).toMatchObject([{ title: '' }, { title: 'a' }]);
});

test('options act as defaults, except that bodies and dependencies are combined', () => {
  const shared = { priority: 'low', frozen: true, body: 'All.', after: ['WB-1'] };
  expect(read('[{"title": "a", "priority": "High", "body": "Own.", "after": "WB-2"}]', {}, shared)).toMatchObject([
    { priority: 'high', frozen: true, body: 'Own.\n\nAll.', after: ['WB-1', 'WB-2'] },
  ]);
});

test.each([
  ['- a\nA remark\n- b', '"A remark" has no list marker'],
  ['a\nb (after 1-3)', 'read as a title only'],
  ['[{"title": "a", "needs": [2]}, "b"]', 'ignored: needs'],
])('%j is read with a warning', (text, warning) => {
  const warn = vi.fn();
  expect(readItems(text, {}, {}, warn).items).toHaveLength(2);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining(warning));
});

test.each([
  ['a\nb (after 7)', 'no such entry'],
  ['1. a\n2. b\n# More\n1. c\n2. d (after 1)', 'numbered 1 is at position 3'],
  ['[{"title": "a", "done": "yes"}]', 'true or false'],
  ['# Only a heading', 'no entries'],
  ['| Task |\n| --- |\n| a |', 'begins a table'],
])('%j is refused', (text, cause) => expect(() => read(text)).toThrow(cause));

test('importing the checklist in the manual is idempotent', async () => {
  const fleet = await start();
  const { url, token } = await fleet.serve();
  const { run, watchbill, cwd } = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token });
  const old = await fleet.item('Old');
  const list = /```markdown\n(# Billing[^`]+)/.exec(readFileSync('docs/work.md', 'utf8'))[1].replace('WB-7', old);
  writeFileSync(join(cwd, 'backlog.md'), `\ufeff${list.replaceAll('\n', '\r\n')}`);
  expect(await run('item', 'add', '--from', 'backlog.md', '--priority', 'High')).toMatch(
    /Added 5 items. Skipped 1 ticked.$/,
  );

  const again = watchbill('item', 'add', '--from', '-');
  again.stdin.end(list);
  expect((await again).stdout).toContain('Added 0 items. Skipped 1 ticked. Left 5 already there');

  const { items } = await fleet.owner.items.list();
  const titleOf = (ref) => items.find((item) => item.ref === ref).title;
  expect(items.slice(1).map(({ title, priority, waitingOn }) => [title, priority, ...waitingOn.map(titleOf)])).toEqual([
    ['Write the schema', 'high'],
    ['Build the API', 'high', 'Write the schema', 'Invoices', 'Refunds'],
    ['Invoices', 'high', 'Write the schema'],
    ['Refunds', 'high', 'Write the schema', 'Invoices'],
    ['Announce it', 'high', 'Old', 'Build the API'],
  ]);

  writeFileSync(join(cwd, 'long.md'), `- [x] a\n- [ ] b\n- [ ] ${'c'.repeat(501)}`);
  for (const [line, cause] of [
    ['item add --from long.md', '"title" of entry 3 must be at most 500'],
    ['item add', 'either a title'],
    ['item add x --from long.md', 'either a title'],
    ['item add x --chain', 'need --from'],
  ]) {
    expect(await watchbill(...line.split(' '))).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
  }
});
