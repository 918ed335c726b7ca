import type pg from 'pg';
import { Database } from './db/database.ts';
import { migrateSchema } from './db/schema.ts';
import { getAgentByName } from './domain/agents/queries.ts';
import type { AgentCaller, Caller } from './domain/tokens/queries.ts';
import type { Wake } from './domain/turns/wakes.ts';
import { type Api, withOperations } from './protocol/api.ts';
import { type GuardedResult, recordGuarded, type TopicRun } from './protocol/guarded-topics.ts';
import { Engine } from './runtime/engine.ts';
import { type Options, resolveDatabaseUrl, resolveOptions } from './runtime/options.ts';
import type { WakeSink } from './runtime/streams.ts';

export { type ErrorCode, WatchbillError } from './common/errors.ts';
export type { Mail } from './domain/messages/queries.ts';
export type { HostChannel, Parcel } from './domain/notices/parcel.ts';
export type { RouteRequest, Router, Verdict } from './domain/routing/router.ts';
export type { Api, Options, Wake };

export interface Scope extends Api {
  /** The same operations, called as that agent. */
  as(agent: string): Scope;
  /** The same operations inside the transaction that is open on `connection`. Await each before the next. */
  within(connection: pg.ClientBase): Scope;
}

export interface Client extends Scope {
  /** Makes the agent reachable and calls `onWake` with its wakes, pending ones first. Resolves to a function that stops it. */
  listen(agent: string, onWake: (wake: Wake) => unknown): Promise<() => void>;
  /** `topics.record` for the end of a discovery run: a failure gives a warning and the topics unannotated. */
  recordTopics(run: TopicRun): Promise<GuardedResult>;
  close(): Promise<void>;
}

/** Creates or updates the `watchbill` schema. A host calls it where it runs its own migrations. */
export async function migrate(options: Pick<Options, 'databaseUrl'> = {}): Promise<void> {
  const database = new Database({ url: resolveDatabaseUrl(options.databaseUrl) });
  await migrateSchema(database).finally(() => database.close());
}

/** For a trusted host that holds the database's credentials. It acts as the owner, and needs no server or token. */
export async function createClient(options: Options = {}): Promise<Client> {
  const engine = await Engine.start(resolveOptions(options));
  const { database, warn } = engine.context;

  const callerNamed = async (agent: string, host?: pg.ClientBase): Promise<AgentCaller> => {
    const { id, name, projectIds } = await database.transaction((tx) => getAgentByName(tx, agent), host);
    return { kind: 'agent', agentId: id, name, projectIds };
  };

  const scopeOf = <Extras extends object>(extras: Extras, agent?: string, host?: pg.ClientBase): Scope & Extras =>
    withOperations(
      {
        ...extras,
        as: (name: string) => scopeOf({}, name, host),
        within: (connection: pg.ClientBase) => scopeOf({}, agent, connection),
      },
      async (name, input) => {
        const caller: Caller = agent === undefined ? { kind: 'owner' } : await callerNamed(agent, host);
        return engine.perform(name, caller, input, host);
      },
    );

  const listen: Client['listen'] = async (agent, onWake) => {
    const { agentId } = await callerNamed(agent);
    const sink: WakeSink = {
      // A callback that throws has not acknowledged its wake, which is then sent again or goes to the next agent.
      send: (wake) =>
        void Promise.resolve(wake)
          .then(onWake)
          .catch((error: unknown) => warn(error, `The wake callback of ${agent} failed`)),
      // This stream has no token, so a token revocation does not close it.
      end: () => undefined,
    };
    await engine.streams.open(agentId, sink);
    return () => engine.streams.close(agentId, sink);
  };

  const recordTopics: Client['recordTopics'] = (run) => recordGuarded(scopeOf({}).topics.record, run);
  return scopeOf({ listen, recordTopics, close: () => engine.stop() });
}
