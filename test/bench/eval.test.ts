import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { evaluateRouting } from '../../bench/evals/routing.ts';

const directory = mkdtempSync(join(tmpdir(), 'watchbill-eval-'));
afterAll(() => rmSync(directory, { recursive: true }));

function createRow(id: number, author: string, text: string, replyTo: number[] = [], rest: object = {}): string {
  return JSON.stringify({ log: 'one', id, at: id, author, text, replyTo, system: false, ...rest });
}

function writeLines(name: string, lines: readonly string[]): string {
  writeFileSync(join(directory, name), lines.join('\r\n'));
  return join(directory, name);
}

function runEval(...args: string[]): Promise<{ exitCode?: number; stdout: string; stderr: string }> {
  return execa(process.execPath, ['bench/eval.ts', ...args], { reject: false, env: { INIT_CWD: directory } });
}

test('eval routing prints the scores of a chat log', async () => {
  writeLines('chat.jsonl', [
    `\uFEFF${createRow(1, 'ann', 'it broke')}`,
    createRow(2, 'cy', 'ann: oh', [1], { context: true }),
    createRow(3, 'dee', 'has joined', [], { system: true }),
    '',
    createRow(4, 'bob', 'ANN: reboot', [1]),
    createRow(5, 'ann', 'no luck', [4]),
    // The same kind of line with another link: a router that saw the links would get both right.
    createRow(6, 'ann', 'no luck', [2]),
    createRow(7, 'cy', 'bob: ann is stuck', [6]),
    createRow(8, 'cy', 'bob may know', [6]),
    createRow(9, 'cy', 'or not', [8]),
    createRow(10, 'eve', 'ann: another log', [1], { log: 'two' }),
  ]);
  const { stdout } = await runEval('routing', 'chat.jsonl');
  expect(JSON.parse(stdout)).toEqual({
    named: 0.5,
    first: 0.5,
    firstTwo: 1,
    namedReplies: 2,
    namedHits: 1,
    unaddressedReplies: 2,
    firstHits: 1,
    firstTwoHits: 2,
  });
}, 30_000);

test('eval topics prints the scores of topic pairs', async () => {
  const pairs = [
    ['Gemma 4 chat templates', 'Gemma 4 template fixes', true, 'feed'],
    ['The Who', 'the who!', true, 'feed'],
    ['Postgres connection pool leak', 'Redis connection pool leak', false, 'feed'],
    ['Rice prices', 'Bread recipes', false, 'feed'],
    ['Cannot sign in', 'Login fails', true, 'bugs'],
    ['Slow start', 'Takes ages to boot', true, 'bugs'],
  ];
  writeLines(
    'topics.jsonl',
    pairs.map(([a, b, same, source]) => JSON.stringify({ a, b, same, source })),
  );
  expect(JSON.parse((await runEval('topics', 'topics.jsonl')).stdout)).toEqual({
    precision: 2 / 3,
    recall: 0.5,
    f1: 4 / 7,
    pairs: 6,
    samePrecision: 1,
    sameRecall: 0.5,
    queue: {
      size: 4,
      otherSource: { titles: 4, matched: 0, same: 0 },
      sameSource: { titles: 2, matched: 0.5, same: 0 },
    },
  });
}, 30_000);

test('eval exits 1 with the usage for an unknown evaluation', async () => {
  expect(await runEval('spelling', 'chat.jsonl')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Usage'),
  });
}, 30_000);

test.each<[string[], RegExp]>([
  [[createRow(1, 'ann', 'hi'), '', '{"log":'], /line 3 is not JSON/],
  [[createRow(1, 'ann', 'hi', [], { text: 7 })], /line 1 is not a valid row \(text:/],
  [[''], /has no rows/],
])('evaluateRouting rejects %j', (lines, message) => {
  expect(() => evaluateRouting(writeLines('bad.jsonl', lines))).toThrow(message);
});

test('evaluateRouting names a missing file in its error', () => {
  expect(() => evaluateRouting(join(directory, 'absent.jsonl'))).toThrow(/Cannot read .*absent\.jsonl/);
});
