import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Driver } from './driver.ts';
import { spawnProgram } from './exec-program.ts';
import { appendReplyChunk, truncateReply } from './reply.ts';

const tailLengthMax = 16_000;

/** Runs a plain command, with the prompt on stdin and the wake in WATCHBILL_WAKE_FILE. Its stdout is the reply. */
export const runExec: Driver = async (turn) => {
  const wakeFile = join(turn.scratchPath, 'wake.json');
  await writeFile(wakeFile, JSON.stringify(turn.wake), { mode: 0o600 });
  const program = await spawnProgram(turn, { WATCHBILL_WAKE_FILE: wakeFile });
  turn.onStarted(turn.nativeId ?? randomUUID());

  let output = '';
  let outputTail = '';
  // Excess output is read and discarded, so that the command never blocks on a full pipe.
  program.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    output = appendReplyChunk(output, chunk);
    outputTail = (outputTail + chunk).slice(-tailLengthMax);
  });
  program.stdin.end(`${turn.instructions}\n\n${turn.prompt}\n`);
  const exitCode = await program.ended;

  if (exitCode !== 0) {
    for (const line of outputTail.split('\n').filter(Boolean).slice(-20)) turn.log(line);
    return { exitCode, text: '' };
  }
  return { exitCode, text: truncateReply(output).trim() };
};
