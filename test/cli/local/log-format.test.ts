import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatLogLine } from '../../../src/cli/local/log-format.ts';

const hostileText = fc.string({ unit: fc.constantFrom(...'\x1b\x07\x9b\x9d\r\n\b\u202e[];0mé') });

test('formatLogLine prints the time, level, message and fields, then the stack', () => {
  const entry = { time: 0, level: 50, msg: 'Failed.', room: 'lobby', err: { stack: 'Error: no\nat there' } };
  expect(formatLogLine(JSON.stringify(entry))).toBe(
    '1970-01-01T00:00:00.000Z ERROR Failed. room="lobby"\n    Error: no\n    at there',
  );
});

test('logged text cannot emit control sequences or forge an entry', async () => {
  await fc.assert(
    fc.property(hostileText, (text) => {
      const entry = { time: 0, level: 30, msg: text, [text]: text, err: { stack: text } };
      for (const line of [JSON.stringify(entry), text]) {
        expect(formatLogLine(line).replaceAll('\n    ', '')).not.toMatch(/[\p{Cc}\u202e]/u);
      }
    }),
    { seed: 1 },
  );
});
