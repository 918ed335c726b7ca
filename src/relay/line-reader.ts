import type { Readable } from 'node:stream';
import { truncateWithEllipsis } from './truncate.ts';

const lineLengthMax = 8_000;

/**
 * Calls `onLine` with each non-empty line of `stream`, truncated to `lineLengthMax`. `readline` would buffer an
 * unterminated line until the process runs out of memory. Call `flush` to emit a final unterminated line.
 */
export function readLines(stream: Readable, onLine: (line: string) => void): { flush(): void } {
  let pendingLine = '';
  const flush = (): void => {
    if (pendingLine !== '') onLine(truncateWithEllipsis(pendingLine, lineLengthMax));
    pendingLine = '';
  };
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    for (const [index, text] of chunk.split(/[\r\n]/).entries()) {
      if (index > 0) flush();
      if (pendingLine.length <= lineLengthMax) pendingLine += text;
    }
  });
  return { flush };
}
