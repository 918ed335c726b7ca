import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { migrate } from '../client.ts';
import { listChannels, noChannelHint } from '../domain/notices/channels.ts';
import { issueToken, revokeOthers } from '../domain/tokens/queries.ts';
import { startEngine } from '../fleet/start-engine.ts';
import { Relay } from '../relay/relay.ts';
import { runWorker } from '../runtime/temporal-worker.ts';
import type { Settings } from '../settings/settings.ts';
import { registerLocalMachine } from './local-machine.ts';
import { startServer } from './server.ts';

export interface ServiceOptions {
  readonly ownerToken: string;
  readonly log: Logger;
}

export interface Service {
  readonly url: string;
  readonly signInUrl: string;
  /** Lines for the person who started it. */
  readonly hints: string[];
  stop(): Promise<void>;
}

const noRelayHint =
  'No relay runs here, because its token was revoked. To have one, delete machine.json from the home.';

/** The server, a worker and a relay in one process, on a migrated database: what `watchbill up` runs. */
export async function startService(
  settings: Settings & { databaseUrl: string },
  options: ServiceOptions,
): Promise<Service> {
  const { ownerToken, log } = options;
  await migrate(settings);
  const engine = await startEngine(settings, { log, servesAgents: true });
  const { warn } = engine.context;
  const stops = [() => engine.stop()];
  const stop = async (): Promise<void> => {
    for (const stopOne of stops.splice(0).reverse()) await stopOne();
  };
  try {
    await engine.context.database.transaction(async (tx) => {
      // Deleting owner.token and starting again replaces it.
      const label = `owner.token in ${hostname()}:${settings.home}`;
      issueToken(tx, { kind: 'owner', label }, ownerToken);
      revokeOthers(tx, label, ownerToken);
    });
    const worker = await runWorker(engine.context, settings);
    stops.push(() => worker.stop());
    const server = await startServer(engine, { ...settings, log });
    stops.push(() => server.stop());
    const token = await registerLocalMachine(engine.context.database, settings.home);
    const relay =
      token &&
      (await Relay.start({ ...settings, connection: { url: server.url, token }, isLocal: true, warn }).catch(
        (error: unknown) => warn(error, 'No relay runs here'),
      ));
    if (relay) stops.push(() => relay.stop());
    const channels = await engine.context.database.transaction(listChannels);
    const { path } = (await engine.perform('tokens.signIn', { kind: 'owner' }, {})) as { path: string };
    return {
      url: server.url,
      signInUrl: `${server.url}${path}`,
      hints: [...(channels.length === 0 ? [noChannelHint] : []), ...(token ? [] : [noRelayHint])],
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
