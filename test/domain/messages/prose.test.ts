import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { asksQuestion, extractProse } from '../../../src/domain/messages/prose.ts';

test.each([
  ['run `ls -l` now', 'run now'],
  ['a ``x ` y`` b', 'a b'],
  ['a\n```ts\nx `y`\n```\nb', 'a b'],
  ['a\n~~~\nx\n~~~\nb', 'a b'],
  ['a ```\nnever closed', 'a'],
  ['a stray ` tick\n\nand ` another', 'a stray ` tick and ` another'],
  ['see https://example.com/a?b=@c.', 'see .'],
  ['see example.com/@ann or www.example.com', 'see or'],
  ['看https://example.com，好', '看 ，好'],
  ['write to ann+x@example.com, please', 'write to , please'],
  ['请@ann.bot看看', '请@ann.bot看看'],
])('extractProse(%j) returns %j', (text, prose) => {
  expect(extractProse(text).replace(/\s+/g, ' ').trim()).toBe(prose);
});

test('extractProse only replaces characters with spaces', async () => {
  const pieces = fc.constantFrom('`', '```', '~~~', '\n', ' ', 'a', '@', '.', 'http://', '/', '中', '😀');
  await fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 40 }), (text) => {
      const prose = extractProse(text);
      expect(prose).toHaveLength(text.length);
      expect(prose.split('').every((unit, offset) => unit === ' ' || unit === text[offset])).toBe(true);
    }),
    { seed: 1 },
  );
});

test.each([
  'Is it done?',
  'Ready?! Go.',
  'Is it `main`? I pushed there.',
  'Have you seen https://example.com/a?',
  '好了？',
  '好了吗',
  'can you check the logs',
  'Done. What is next',
  'Please confirm the date.',
  'Let me know which one to keep.',
])('asksQuestion(%j) returns true', (text) => {
  expect(asksQuestion(text)).toBe(true);
});

test.each([
  'See https://example.com/a?b=1',
  'I used `a ? b : c` there.',
  '```\nwhy?\n```',
  'It reads user?.name ?? fallback now.',
  'What I did was revert it.',
  'Do not merge. Will do it later.',
  'Done. Let me know if you need anything else.',
  '',
])('asksQuestion(%j) returns false', (text) => {
  expect(asksQuestion(text)).toBe(false);
});
