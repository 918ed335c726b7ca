import { expect, test } from 'vitest';
import { redactPassword } from '../../../src/cli/local/summary.ts';

test.each([
  ['postgres://ann:secret@db:5432/main', 'postgres://ann@db:5432/main'],
  ['postgresql://ann:se@cr:et@db/main', 'postgresql://ann@db/main'],
  ['postgres://ann:secret@/main?host=/run/postgresql', 'postgres://ann@/main'],
  ['postgres://db:5432/main?password=secret', 'postgres://db:5432/main'],
  ['postgres://ann@db:5432/main', 'postgres://ann@db:5432/main'],
])('%s is shown as %s', (url, shown) => {
  expect(redactPassword(url)).toBe(shown);
});
