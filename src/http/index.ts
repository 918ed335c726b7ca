import type { Wake } from '../protocol/api.ts';
import { type Api, withOperations } from '../protocol/api.ts';
import { type GuardedResult, recordGuarded, type TopicRun } from '../protocol/guarded-topics.ts';
import { type Connection, callOperation, type Transport } from './call.ts';
import { findConnection } from './find-connection.ts';
import { type Listening, listenForWakes } from './wake-stream.ts';

export { type ErrorCode, WatchbillError } from '../common/errors.ts';
export type { Mail } from '../protocol/api.ts';
export type { Api, Connection, GuardedResult, Listening, TopicRun, Wake };

const recordTimeoutMs = 60_000;

export interface HttpClient extends Api {
  /**
   * Opens an agent's wake stream. Resolves once the agent is reachable, and from then on reconnects by itself.
   * If `onWake` throws, the error is logged and its turn ends, so that the question goes to the next agent.
   */
  listen(onWake: (wake: Wake) => unknown): Promise<Listening>;
}

/** Returns a typed client for a token. Omitted fields are resolved as the CLI resolves them. */
export function connect(overrides: Partial<Connection> = {}): HttpClient {
  const connection = findConnection(overrides);
  const handleWake = async (onWake: (wake: Wake) => unknown, wake: Wake): Promise<void> => {
    try {
      await onWake(wake);
    } catch (error) {
      console.error(`watchbill: the handler of ${wake.id} failed:`, error);
      // If this call also fails, the turn ends at its deadline.
      await client.turns.end({ wake: wake.id, outcome: 'error' }).catch(() => undefined);
    }
  };
  const extras: Pick<HttpClient, 'listen'> = {
    listen: (onWake) => listenForWakes(connection, (wake) => void handleWake(onWake, wake)),
  };
  const client = withOperations(extras, (name, input) => callOperation(connection, fetch, name, input));
  return client;
}

/** Records the topics of a discovery run and returns them annotated. On any failure, returns them unannotated with a warning. */
export function recordTopics(run: TopicRun, overrides: Partial<Connection> = {}): Promise<GuardedResult> {
  const transport: Transport = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(recordTimeoutMs) });
  return recordGuarded(
    (input) => callOperation(findConnection(overrides), transport, 'topics.record', input) as Promise<GuardedResult>,
    run,
  );
}
