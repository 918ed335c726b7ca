import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage } from '../../common/errors.ts';
import { type Daemon, type DaemonCommand, type DaemonOptions, endDaemon, launchDaemon } from './daemon.ts';
import { claimFreePort, loopback } from './ports.ts';
import { fetchProgram, findProgram } from './program-cache.ts';
import { programs } from './programs.ts';
import { superviseProcess } from './supervisor.ts';

export interface LocalTemporal {
  readonly address: string;
  readonly uiUrl: string;
  stop(): Promise<void>;
}

const databaseFile = 'temporal.db';

const pragmas: readonly string[] = ['journal_mode=WAL'];

const dynamicConfig: Readonly<Record<string, unknown>> = {
  // By default no timer fires in under a second.
  'history.timerProcessorMaxTimeShift': '10ms',
  // By default a completed workflow's id cannot be reused by signal-with-start for a second.
  'history.workflowIdReuseMinimalInterval': '0s',
};

/** Starts and supervises Temporal's development server and UI in `options.directory`. */
export async function startTemporal(options: DaemonOptions): Promise<LocalTemporal> {
  mkdirSync(options.directory, { recursive: true, mode: 0o700 });
  await endDaemon(options.directory);

  const file = findProgram(programs.temporal, options.cache)[0] ?? (await fetchProgram(programs.temporal, options));
  const grpc = await claimFreePort(7233);
  const ui = await claimFreePort(grpc.port + 1000);
  const args = [
    ...['server', 'start-dev', `--ip=${loopback}`, `--port=${grpc.port}`, `--ui-port=${ui.port}`],
    // Relative, because the server puts it in a URL without escaping it.
    `--db-filename=${databaseFile}`,
    ...pragmas.map((pragma) => `--sqlite-pragma=${pragma}`),
    ...Object.entries(dynamicConfig).map(([key, value]) => `--dynamic-config-value=${key}=${JSON.stringify(value)}`),
  ];
  // The environment has only a private HOME, so the server reads none of the user's Temporal profiles or keys.
  const spawnOptions = { cwd: options.directory, env: { HOME: options.directory } };
  const command: DaemonCommand = { name: 'Temporal', file, args, spawnOptions, readyLine: /^(Temporal )?Server: / };

  const { stop } = await superviseProcess(command.name, [grpc, ui], options, (current) =>
    launchTemporal(command, current),
  );
  return { address: `${loopback}:${grpc.port}`, uiUrl: `http://${loopback}:${ui.port}`, stop };
}

/** The server cannot repair or upgrade `databaseFile`. Replacing it is safe, because PostgreSQL stores every deadline. */
async function launchTemporal(command: DaemonCommand, options: DaemonOptions): Promise<Daemon> {
  try {
    return await launchDaemon(command, options);
  } catch (error) {
    if (!/sqlite|SQL logic|not a database|malformed|no such (table|column)/i.test(getErrorMessage(error))) throw error;
    options.report("Temporal's data file is unusable. Starting with a new one: workflow history is lost, work is not.");
    for (const suffix of ['', '-wal', '-shm']) rmSync(join(options.directory, databaseFile + suffix), { force: true });
    return launchDaemon(command, options);
  }
}
