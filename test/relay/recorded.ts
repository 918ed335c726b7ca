import { readFileSync } from 'node:fs';
import type { Turn } from '../../src/relay/drivers/driver.ts';

/** Reset times of the five-hour and weekly windows in the recordings. */
export const resetTimesMs = { short: 1_799_071_200_000, weekly: 1_799_244_000_000 };

/** Loads the pinned harness's output against the scripted model, without the events and fields that no driver reads. */
export function loadRecording(harness: 'claude' | 'codex', name: string) {
  const lines = readFileSync(new URL(`${harness}-recorded/${name}.jsonl`, import.meta.url), 'utf8');
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Creates the subset of `Turn` that the event parsers use, with the recordings' `cwd`. */
export function createRecordingTurn(grants: Partial<Pick<Turn, 'allow' | 'commands'>> = {}) {
  const [started, log]: [string[], string[]] = [[], []];
  const turn = {
    cwd: '/project',
    allow: 'read' as const,
    commands: [],
    onStarted: (id: string) => started.push(id),
    log: (line: string) => log.push(line),
    authorize: async () => ({ status: 'denied', reason: 'The owner denied it.' }),
    reportUsage: () => undefined,
    ...grants,
  };
  return { turn, started, log };
}

export const recordedStops = [
  ['overloaded', 'overloaded'],
  ['rate-limit', 'rate-limited'],
  ['plan-exhausted', 'plan-exhausted'],
  ['unauthorized', 'credentials'],
  ['billing', 'billing'],
  ['bad-request', 'rejected'],
  ['old-client', 'client-refused'],
] as const;
