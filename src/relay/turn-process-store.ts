import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePrivateFile } from '../cli/local/private-file.ts';
import { getIdentityPid, getProcessIdentity, isRunning, type ProcessIdentity } from '../cli/local/process-identity.ts';
import type { Api } from '../protocol/api.ts';
import type { Ending } from '../protocol/turn.ts';
import type { AgentCommand } from './commands.ts';
import type { RelayPaths } from './sandbox/agent-rules.ts';
import { killMarkedProcesses, markerVariable, signalProcess } from './stray-processes.ts';
import { truncateWithEllipsis } from './truncate.ts';
import type { TurnProcessPool } from './turn-process-pool.ts';

// Each turn runs in its own process, which leads the harness's process group and outlives the relay. Its directory
// stores the process identity and then the result, so a restarted relay finds every turn and starts none twice.

export type Order = NonNullable<Awaited<ReturnType<Api['relay']['begin']>>['order']>;
export type Report = Parameters<Api['relay']['finish']>[0];

/** The JSON that a turn's process reads from stdin. */
export interface TurnInput {
  readonly agent: string;
  readonly order: Order;
  readonly command: AgentCommand;
  readonly env: Readonly<Record<string, string>>;
  readonly url: string;
  readonly relayPaths: RelayPaths;
  /** Whether the relay is the one inside `up`. */
  readonly isLocal: boolean;
  readonly turnDirectory: string;
}

export interface TurnProcess {
  readonly session: string;
  readonly wake: string;
  /** Resolves after the process has exited and its group has been killed. */
  readonly ended: Promise<Report>;
  end(ending: 'stopped' | 'interrupted'): void;
  /** The server may have the outcome of an approval that it waits for. */
  notify(): void;
  /** Call only after the server has accepted the report. */
  removeDirectory(): void;
}

interface ProcessRecord {
  readonly wake: string;
  readonly process: ProcessIdentity;
}

export const signalByEnding = { stopped: 'SIGTERM', interrupted: 'SIGINT' } as const;
/** By default it is ignored, so it is safe to send to a process that is still loading. */
export const notifySignal = 'SIGURG';
const pollIntervalMs = 200;
/** Exceeds the SIGKILL timeout that a driver applies to its harness, by the time to import its commits. */
const killTimeoutMs = 8_000;

export function getResultPath(turnDirectory: string): string {
  return join(turnDirectory, 'result.json');
}

export function createEmptyReport(wake: string, ending: Ending, line: string): Report {
  return { wake, ending, exitCode: null, nativeId: null, lines: [truncateWithEllipsis(line, 1_000)] };
}

export async function startTurn(pool: TurnProcessPool, input: Omit<TurnInput, 'turnDirectory'>): Promise<TurnProcess> {
  const { session, id: wake } = input.order.wake;
  if (!/^\w+$/.test(session)) throw new Error(`The session id "${session}" is not a valid directory name.`);
  const turnDirectory = join(input.relayPaths.home, 'turns', session);
  rmSync(turnDirectory, { recursive: true, force: true });
  mkdirSync(turnDirectory, { recursive: true, mode: 0o700 });

  const child = await pool.take();
  const exited = once(child, 'exit');
  const record: ProcessRecord = { wake, process: getProcessIdentity(child.pid as number) ?? `${child.pid}@gone` };
  // The child blocks until it has read `input`, so no turn runs without a stored `record`.
  writePrivateFile(join(turnDirectory, 'custody.json'), JSON.stringify(record));
  child.stdin.end(JSON.stringify({ ...input, env: { ...input.env, [markerVariable]: wake }, turnDirectory }));
  return trackTurnProcess(turnDirectory, session, record, exited, 'lost');
}

/** Tracks the turns of a previous relay. One that died with that relay is reported as `interrupted`, and is resumed. */
export function adoptTurns(home: string): TurnProcess[] {
  const turnsDirectory = join(home, 'turns');
  return (existsSync(turnsDirectory) ? readdirSync(turnsDirectory) : []).flatMap((session) => {
    const turnDirectory = join(turnsDirectory, session);
    if (!existsSync(join(turnDirectory, 'custody.json'))) return [];
    const record: ProcessRecord = JSON.parse(readFileSync(join(turnDirectory, 'custody.json'), 'utf8'));
    const waitForExit = async (): Promise<void> => {
      while (isRunning(record.process)) await sleep(pollIntervalMs);
    };
    return trackTurnProcess(
      turnDirectory,
      session,
      record,
      waitForExit(),
      isRunning(record.process) ? 'lost' : 'interrupted',
    );
  });
}

function trackTurnProcess(
  turnDirectory: string,
  session: string,
  record: ProcessRecord,
  exited: Promise<unknown>,
  fallbackEnding: Ending,
): TurnProcess {
  const pid = getIdentityPid(record.process);
  let requestedEnding: Ending | undefined;
  const ended = exited.then((): Report => {
    // A process group id is not reused while the group has members, so if no process has `pid`, the group is still the
    // turn's.
    if (getProcessIdentity(pid) === undefined) signalProcess(-pid, 'SIGKILL');
    killMarkedProcesses(record.wake);
    if (existsSync(getResultPath(turnDirectory))) return JSON.parse(readFileSync(getResultPath(turnDirectory), 'utf8'));
    return createEmptyReport(
      record.wake,
      requestedEnding ?? fallbackEnding,
      'The turn’s process exited without writing a result.',
    );
  });
  return {
    session,
    wake: record.wake,
    ended,
    end(ending) {
      if (requestedEnding || !isRunning(record.process)) return;
      requestedEnding = ending;
      signalProcess(pid, signalByEnding[ending]);
      setTimeout(() => isRunning(record.process) && signalProcess(pid, 'SIGKILL'), killTimeoutMs).unref();
    },
    notify: () => void (isRunning(record.process) && signalProcess(pid, notifySignal)),
    removeDirectory: () => rmSync(turnDirectory, { recursive: true, force: true }),
  };
}
