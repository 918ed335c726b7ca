import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import pino from 'pino';
import { expect, inject, onTestFinished, vi } from 'vitest';
import { toIsoTimestamp } from '../../src/common/time.ts';
import { sql } from '../../src/db/sql.ts';
import { getAgentByName } from '../../src/domain/agents/queries.ts';
import { getOperation } from '../../src/domain/operations.ts';
import { recordHeartbeat } from '../../src/domain/projects/uptime.ts';
import { runTimerStep } from '../../src/domain/timer-steps.ts';
import type { Caller } from '../../src/domain/tokens/queries.ts';
import { listDueWorkflows } from '../../src/domain/waits/queries.ts';
import { type Wake, withOperations } from '../../src/protocol/api.ts';
import { Dispatcher } from '../../src/runtime/dispatcher.ts';
import { Engine, type EngineOptions } from '../../src/runtime/engine.ts';
import { runWorker } from '../../src/runtime/temporal-worker.ts';
import { startServer } from '../../src/server/server.ts';
import { emptyDatabase, query, useDatabase } from './database.ts';

export const pollOptions = { timeout: 30_000, interval: 50 };
export const [second, minute, hour] = [1_000, 60_000, 3_600_000];

export type Fleet = Awaited<ReturnType<typeof startFleet>>;
export type TestAgent = Awaited<ReturnType<Fleet['agent']>>;

interface FleetOptions extends Partial<EngineOptions> {
  /**
   * `workflows` runs a real worker on the real clock. The other modes use a virtual clock that `advanceClock` moves.
   * `no-worker` starts workflows without a worker, and `by-hand` starts none.
   */
  readonly timers?: 'workflows' | 'no-worker' | 'by-hand';
  readonly policy?: Record<string, unknown>;
  /** The initial time of the virtual clock. */
  readonly startAtMs?: number;
}

/** Creates a database for the test file. The returned function empties it and starts an engine for one test. */
export function useFleet() {
  const databaseUrl = useDatabase();
  return async (options: FleetOptions = {}) => {
    await emptyDatabase(databaseUrl);
    return startFleet(databaseUrl, options);
  };
}

/** Starts an engine for one test on `databaseUrl`, without deleting existing rows. */
export async function startFleet(
  databaseUrl: string,
  { timers = 'by-hand', policy = {}, startAtMs = Date.UTC(2030, 0, 1, 9), ...given }: FleetOptions,
) {
  // In `by-hand` mode the test runs each timer step, so workflows would only accumulate in Temporal with no worker.
  const needsWorkflows = timers !== 'by-hand';
  if (!needsWorkflows) {
    const drain = vi.spyOn(Dispatcher.prototype, 'drain').mockReturnValue();
    onTestFinished(() => drain.mockRestore());
  }
  const taskQueue = needsWorkflows ? randomUUID() : 'by-hand';
  const warnings: string[] = [];
  const clock = { ms: startAtMs, nowMs: () => clock.ms };
  const options: EngineOptions = {
    databaseUrl,
    temporal: { TEMPORAL_ADDRESS: inject('temporalAddress') },
    taskQueue,
    workflowPrefix: `${taskQueue}/`,
    oneOfUs: true,
    clock: timers === 'workflows' ? undefined : clock,
    watchdogSeconds: timers === 'workflows' ? undefined : 3_600,
    warn: (error, message) => warnings.push(`${message}: ${error}`),
    ...given,
  };
  const startEngine = async (more = {}) => {
    const started = await Engine.start({ ...options, ...more });
    onTestFinished(() => started.stop());
    return started;
  };
  const temporal = new Client({ connection: Connection.lazy({ address: inject('temporalAddress') }) });
  onTestFinished(async () => {
    const upkeep = temporal.schedule.getHandle(`${options.workflowPrefix}upkeep`);
    if (needsWorkflows) await upkeep.delete().catch(() => undefined);
    await temporal.connection.close();
  });
  const engine = await startEngine();
  const { database } = engine.context;
  const startWorker = async () => {
    const worker = await runWorker(engine.context, options);
    onTestFinished(() => worker.stop());
  };
  if (timers === 'workflows') await startWorker();

  const owner = withOperations({}, (name, input) => performChecked(engine, name, { kind: 'owner' }, input));
  // Disable periodic reports by default, since their findings would trigger the chief in unrelated tests.
  await owner.policy.set({ values: { 'report.intervalMinutes': 1_000_000, ...policy } });

  const fleet = {
    options,
    engine,
    owner,
    clock,
    temporal,
    warnings,
    startEngine,
    startWorker,
    sql: (text: string, values?: unknown[]) => query(databaseUrl, text, values),
    as: (caller: Caller) => withOperations({}, (name, input) => performChecked(engine, name, caller, input)),
    say: (text: string, author = 'asker', more = {}) =>
      owner.messages.post({ room: 'lobby', text, author, ...more }).then(posted),
    election: (messageId: string) => owner.elections.get({ messageId }),
    item: async (title: string, more = {}) => (await owner.items.create({ title, ...more })).ref,
    getItemStatus: async (ref: string) => (await owner.items.get({ ref })).status,
    obligations: async () => (await owner.obligations.list({ pending: true })).obligations.reverse(),
    notices: async () => (await owner.notices.list()).notices,
    lines: async (room = 'lobby') => (await owner.messages.list({ room, limit: 200 })).messages,

    /** Creates a connected agent. Wakes are delivered before the sending call returns, so tests need not poll. */
    async agent(name: string, more = {}) {
      const { token } = await owner.agents.create({ name, role: '', ...more });
      const { id: agentId, projectIds } = await database.transaction((tx) => getAgentByName(tx, name));
      const api = fleet.as({ kind: 'agent', agentId, name, projectIds });
      const wakes: Wake[] = [];
      const sink = { send: (wake: Wake) => wakes.push(wake), end: () => undefined };
      const lastWake = () => wakes.at(-1) ?? expect.fail(`${name} has had no wake`);
      const agent = {
        name,
        token,
        api,
        wakes,
        lastWake,
        /** Returns the message texts of each received wake. */
        getWakeTexts: () => wakes.map((wake) => wake.messages.map(({ text }) => text)),
        ack: (wake = lastWake()) => api.wakes.ack({ id: wake.id }),
        reply: (replyTo: string, text = `${name} answers`, extra = {}) =>
          api.messages.post({ room: 'lobby', text, replyTo, ...extra }),
        /** Claims an item, and returns the `ref` and `fence` that later writes require. */
        claim: async (ref: string, more = {}) => ({ ref, ...(await api.items.claim({ ref, ...more })) }),
        report: async (ref: string, kind: 'outcome' | 'blocked', text: string = kind) =>
          api.items.report({ ...(await agent.claim(ref)), kind, text }),
        connect: () => engine.streams.open(agentId, sink),
        async disconnect() {
          engine.streams.close(agentId, sink);
          const hosts = () => fleet.sql('select stream_hosts from watchbill.agents where id = $1', [agentId]);
          await expect.poll(hosts, pollOptions).toEqual([{ stream_hosts: [] }]);
        },
        /** Makes the agent busy by acknowledging an unrelated direct message. */
        async startUnrelatedTurn() {
          await owner.messages.send({ to: name, text: 'other work' });
          await agent.ack();
        },
      };
      await agent.connect();
      return agent;
    },

    /** Creates the agents, with ids in the order of `names`, and the room "lobby" that contains them. */
    async lobby<const Names extends string[]>(...names: Names) {
      const agents: TestAgent[] = [];
      for (const name of names) agents.push(await fleet.agent(name));
      await owner.rooms.create({ name: 'lobby', agents: names });
      return agents as { [Index in keyof Names]: TestAgent };
    },

    /** Advances the clock by `ms`, and runs the timer step of each workflow that becomes due, in order. */
    async advanceClock(ms: number) {
      const untilMs = clock.ms + ms;
      for (let looks = 0; ; looks++) {
        const [next] = await database.transaction((tx) => listDueWorkflows(tx, untilMs + 1));
        await stayUpUntil(Math.max(clock.ms, next?.dueAtMs ?? untilMs));
        if (!next) return;
        if (looks === 20_000) expect.fail(`${next.kind}/${next.subject} is always due`);
        await runTimerStep(engine.context, next);
      }
    },

    /** Advances the clock by `ms` without heartbeats or timer steps, then simulates a restart. */
    async simulateDowntime(ms: number) {
      clock.ms += ms;
      await database.transaction(async (tx) => recordHeartbeat(tx));
      await fleet.advanceClock(0);
    },

    /** Starts an HTTP server for the engine `on`, and returns its URL and an owner token. */
    async serve(on = engine, more = {}) {
      const server = await startServer(on, { host: '127.0.0.1', port: 0, log: pino({ level: 'silent' }), ...more });
      onTestFinished(() => server.stop());
      return { url: server.url, token: (await owner.tokens.create({ kind: 'owner', name: 'test' })).token };
    },
  };

  /** Sets the clock and `uptime.seen_at` to `ms`, so that the interval is not detected as downtime. */
  async function stayUpUntil(ms: number) {
    if (ms === clock.ms) return;
    await database.query(sql`update watchbill.uptime set seen_at = ${toIsoTimestamp(ms)}`);
    clock.ms = ms;
  }

  return fleet;
}

/** Performs an operation and validates its result against the output schema that OpenAPI publishes. */
async function performChecked(engine: Engine, name: string, caller: Caller, input: object) {
  const result = await engine.perform(name, caller, input);
  expect(getOperation(name).output.parse(result)).toEqual(result);
  return result;
}

function posted<Result extends { id: string | null }>(result: Result) {
  return { ...result, id: result.id ?? expect.fail('the message was held') };
}

export function getWakeCounts(agents: readonly TestAgent[]) {
  return agents.map(({ wakes }) => wakes.length);
}
