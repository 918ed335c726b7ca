import { once } from 'node:events';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { lineLengthMax, readJsonLines } from '../../src/relay/drivers/json-lines.ts';

test('parses objects across chunks, logs non-JSON lines, and discards an oversized line', async () => {
  const accented = Buffer.from('{"a":"é"}\nwarning\n{broken\n\n{"b":"');
  const chunks = [accented.subarray(0, 7), accented.subarray(7), 'x'.repeat(lineLengthMax), '"}\n{"c"', ':3}'];
  const stream = Readable.from(chunks, { objectMode: false });
  const [objects, log]: [object[], string[]] = [[], []];

  readJsonLines(
    stream,
    (object) => objects.push(object),
    (line) => log.push(line),
  );
  await once(stream, 'end');

  expect(objects).toEqual([{ a: 'é' }, { c: 3 }]);
  expect(log).toEqual(['warning', '{broken', `A line of more than ${lineLengthMax} characters was discarded.`]);
});
