import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage } from '../../common/errors.ts';
import type { Daemon, DaemonOptions } from './daemon.ts';
import type { PortClaim } from './ports.ts';

export interface Supervisor {
  stop(): Promise<void>;
}

const restartDelayMinMs = 100;
const restartDelayMaxMs = 10_000;

/** Launches a server and restarts it whenever it exits, holding `ports` until `stop`. Only the first launch can throw. */
export async function superviseProcess(
  name: string,
  ports: readonly PortClaim[],
  options: DaemonOptions,
  launch: (options: DaemonOptions) => Promise<Daemon>,
): Promise<Supervisor> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const releasePorts = (): void => {
    for (const port of ports) port.release();
  };
  let daemon = await launch(options).catch((error: unknown) => {
    releasePorts();
    throw error;
  });

  async function relaunch(): Promise<void> {
    for (let delayMs = restartDelayMinMs; !signal.aborted; delayMs = Math.min(delayMs * 2, restartDelayMaxMs)) {
      try {
        await sleep(delayMs, undefined, { signal });
        daemon = await launch({ ...options, signal });
        return options.report(`${name} is running again.`);
      } catch (error) {
        if (!signal.aborted) options.report(getErrorMessage(error));
      }
    }
  }

  async function restartOnExit(): Promise<void> {
    await daemon.ended;
    if (signal.aborted) return;
    options.report(`${name} stopped unexpectedly. Restarting it.`);
    recovery = relaunch().then(() => void restartOnExit());
  }

  let recovery: Promise<void> | undefined;
  void restartOnExit();
  return {
    async stop(): Promise<void> {
      if (signal.aborted) return;
      stopping.abort();
      await recovery;
      await daemon.stop();
      releasePorts();
    },
  };
}
