import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { execa } from 'execa';
import { type Logger, multistream, pino } from 'pino';
import { createStream } from 'rotating-file-stream';
import { WatchbillError } from '../../common/errors.ts';
import { formatLogLine } from './log-format.ts';

export interface LogFile extends AsyncDisposable {
  readonly log: Logger;
}

/** Logs to a file that rotates once, at 10 MB. Warnings and errors also go to `show`. */
export function openLogFile(path: string, level: string, show: (text: string) => void): LogFile {
  const file = createStream(basename(path), { path: dirname(path), size: '10M', rotate: 1, mode: 0o600 });
  file.on('error', (error) => show(`Logging to ${path} has stopped: ${error.message}`));
  const streams = multistream([
    { level: 'debug', stream: file },
    { level: 'warn', stream: { write: (line: string) => show(formatLogLine(line.trimEnd())) } },
  ]);
  const log = pino({ level, base: undefined }, streams);
  return { log, [Symbol.asyncDispose]: () => new Promise((resolve) => file.end(resolve)) };
}

/** Yields the last `lines` lines and, with `follow`, new ones across rotations and restarts. */
export function readLogFile(path: string, options: { lines: number; follow?: boolean }): AsyncIterable<string> {
  if (!existsSync(path)) {
    throw new WatchbillError('not_found', `There is no log at ${path}. Run \`watchbill up\`, or check WATCHBILL_HOME.`);
  }
  return execa({ buffer: false })`tail -n ${options.lines} ${options.follow ? ['-F'] : []} ${path}`;
}
