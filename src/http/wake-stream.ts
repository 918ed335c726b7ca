import { createParser } from 'eventsource-parser';
import { WatchbillError } from '../common/errors.ts';
import type { Wake } from '../protocol/api.ts';
import {
  type Connection,
  createUnreachableError,
  getAuthorizationHeaders,
  getEndpointUrl,
  parseResult,
} from './call.ts';

export interface Listening {
  /** Resolves after `close`. Rejects if the server no longer accepts the token. */
  readonly done: Promise<void>;
  close(): Promise<void>;
}

/** For a relay, which listens on an agent's behalf. */
interface RelayOptions {
  readonly agent: string;
  /** Called when the server has work for the relay, and after a reconnection, which may have missed such an event. */
  onNews(): void;
}

/** Three missed heartbeats. */
const idleTimeoutMs = 45_000;
const reconnectMsMax = 3_000;

/** Resolves once the agent is reachable, and from then on reconnects by itself. A wake may arrive more than once. */
export async function listenForWakes(
  connection: Connection,
  onWake: (wake: Wake) => void,
  relayOptions?: RelayOptions,
): Promise<Listening> {
  const closing = new AbortController();
  let stream = await openStream(connection, onWake, closing.signal, relayOptions);

  const keepOpen = async (): Promise<void> => {
    for (let failureCount = 0; ; failureCount++) {
      await stream.ended;
      await waitBeforeReconnect(
        Math.min(100 * 2 ** failureCount, reconnectMsMax) * (0.5 + Math.random() / 2),
        closing.signal,
      );
      if (closing.signal.aborted) return;
      try {
        stream = await openStream(connection, onWake, closing.signal, relayOptions);
        failureCount = -1;
        relayOptions?.onNews();
      } catch (error) {
        if (error instanceof WatchbillError && (error.code === 'unauthenticated' || error.code === 'forbidden'))
          throw error;
      }
    }
  };
  const done = keepOpen();
  return {
    done,
    close: () => {
      closing.abort();
      return done;
    },
  };
}

async function openStream(
  connection: Connection,
  onWake: (wake: Wake) => void,
  closing: AbortSignal,
  relayOptions: RelayOptions | undefined,
): Promise<{ ended: Promise<void> }> {
  const headers = getAuthorizationHeaders(connection);
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  let idleTimer = setTimeout(abort, idleTimeoutMs);
  closing.addEventListener('abort', abort);
  const cleanUp = (): void => {
    clearTimeout(idleTimer);
    closing.removeEventListener('abort', abort);
  };

  const response = await fetch(
    getEndpointUrl(connection, relayOptions ? `wakes?agent=${encodeURIComponent(relayOptions.agent)}` : 'wakes'),
    { headers, signal: attempt.signal },
  ).catch((error: unknown): never => {
    cleanUp();
    throw createUnreachableError(connection, error);
  });
  if (!response.ok) parseResult(connection, response.status, await response.text().finally(cleanUp));

  const parser = createParser({
    onEvent: ({ event, data }) => (event === 'wake' ? onWake(JSON.parse(data)) : relayOptions?.onNews()),
  });
  const read = async (): Promise<void> => {
    for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      clearTimeout(idleTimer);
      idleTimer = setTimeout(abort, idleTimeoutMs);
      parser.feed(chunk);
    }
  };
  return { ended: read().then(cleanUp, cleanUp) };
}

function waitBeforeReconnect(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', finish);
  });
}
