import type { Readable } from 'node:stream';

/** Far above the size of any event that a driver reads. Only tool output exceeds it. */
export const lineLengthMax = 8_000_000;

/** Passes each line that is a JSON object to `onObject`, and others to `log`. Discards lines above `lineLengthMax`. */
export function readJsonLines(stream: Readable, onObject: (object: object) => void, log: (line: string) => void): void {
  let pendingLine: string | null = '';
  const appendText = (text: string): void => {
    if (pendingLine !== null)
      pendingLine = pendingLine.length + text.length > lineLengthMax ? null : pendingLine + text;
  };
  const flushLine = (): void => {
    const object = pendingLine?.startsWith('{') ? parseLine(pendingLine) : undefined;
    if (object) onObject(object);
    else if (pendingLine) log(pendingLine.slice(0, 2_000));
    else if (pendingLine === null) log(`A line of more than ${lineLengthMax} characters was discarded.`);
    pendingLine = '';
  };
  stream.setEncoding('utf8').on('end', flushLine);
  stream.on('data', (chunk: string) => {
    for (const [index, text] of chunk.split('\n').entries()) {
      if (index > 0) flushLine();
      appendText(text);
    }
  });
}

/** For a parser that would buffer a line without limit. */
export function encodeJsonLines(stream: Readable, log: (line: string) => void): ReadableStream<Uint8Array> {
  let isOpen = true;
  return new ReadableStream({
    start(controller) {
      readJsonLines(stream, (object) => isOpen && controller.enqueue(Buffer.from(`${JSON.stringify(object)}\n`)), log);
      stream.once('close', () => isOpen && controller.close());
    },
    cancel() {
      isOpen = false;
    },
  });
}

function parseLine(line: string): object | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
