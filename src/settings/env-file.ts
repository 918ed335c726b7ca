import { readFileSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { WatchbillError } from '../common/errors.ts';

/** Returns the variables of the `.env` file at `path`, with upper-case names. A missing file has none. */
export function readEnvFile(path: string): Record<string, string | undefined> {
  // A Python virtual environment is often a directory named `.env`.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return {};
  const text = readFileSync(path, 'utf8');
  if (text.includes('\0')) {
    throw new WatchbillError('invalid_setting', `${path} is not UTF-8 text (UTF-16, perhaps). Save it as UTF-8.`);
  }
  // Trimmed because parseEnv keeps a byte order mark in the first name, and takes the next line as the value of `A= `.
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const variables = Object.fromEntries(
    Object.entries(parseEnv(lines.join('\n'))).map(([name, value]) => [name.toUpperCase(), value]),
  );

  // parseEnv skips a malformed line without an error, which would leave that setting at its default.
  for (const [index, line] of lines.entries()) {
    const name = /^(?:(?:export|set)\s+)?(WATCHBILL_\w+|ROUTING_ONE_OF_US)/i.exec(line)?.[1]?.toUpperCase();
    if (name !== undefined && !(name in variables)) {
      throw new WatchbillError(
        'invalid_setting',
        `Line ${index + 1} of ${path} does not set ${name}. Write it as ${name}=value, and close any quote above it.`,
      );
    }
  }
  return variables;
}
