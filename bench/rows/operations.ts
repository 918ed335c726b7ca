import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { createClient } from '../../src/client.ts';
import { callMcp } from '../../src/connect/mcp-call.ts';
import { operations as declared } from '../../src/domain/operations.ts';
import { parseTitle } from '../../src/domain/titles/title.ts';
import { type Api, withOperations } from '../../src/protocol/api.ts';
import { getToolOperation } from '../../src/server/mcp-tools.ts';
import type { Bench } from '../harness/bench.ts';
import { buildLiveRowsSql, relatedRowsSql } from '../harness/fleet-rows.ts';
import { computeLatency } from '../harness/load.ts';
import { cliFile, type Product, startProduct } from '../harness/product.ts';
import { startReceiver } from '../harness/receiver.ts';
import { checkAtMost, formatNumber, type Result } from '../harness/result.ts';
import { runScenario, type Scenario } from '../harness/scenario.ts';
import { createTitleGenerator, insertTopics } from '../harness/titles.ts';
import { timeoutMs } from '../harness/wait.ts';

const agentCounts = { small: 200, large: 10_000 };
const roundCount = 3;

type Fleet = Omit<Scenario, 'tag' | 'owner' | 'as'>;
type Time = <Value>(name: string, work: () => Promise<Value>) => Promise<Value>;
/** Makes one round of calls through an interface. */
type Round = (tag: string, time: Time) => Promise<void>;
/** Returns undefined if the interface lacks the operation or the caller. That call then uses HTTP and is not timed. */
type Route = (name: string, token: string, agent?: string) => ((input: object) => Promise<unknown>) | undefined;

async function startFleet(bench: Bench, agentCount: number): Promise<Fleet> {
  const receiverUrl = await startReceiver(bench, () => undefined);
  const github = { GITHUB_TOKEN: 'unused', GITHUB_API_URL: receiverUrl };
  // The chief would otherwise change the fleet during the measurement.
  const product = await startProduct(
    bench,
    { 'report.intervalMinutes': 1_000_000, 'chief.gatherSeconds': 3_600 },
    github,
  );
  const rows = buildLiveRowsSql(agentCount) + relatedRowsSql;
  await product.sql.query(`set search_path = watchbill; select setseed(${bench.random.between([0, 1])}); ${rows}`);
  const titleGenerator = createTitleGenerator(bench.random);
  const names = Array.from({ length: agentCount }, titleGenerator.title);
  await insertTopics(product.sql, 1, new Map(names.map((name) => [name, parseTitle(name)])));
  await product.sql.query('vacuum analyze');
  return { product, agentCount, random: bench.random, titleGenerator, receiverUrl };
}

function createHttpCaller({ http }: Product, name: string, token: string): (input: object) => Promise<unknown> {
  return (input) => http.json(`/api/v1/${name}`, token, input);
}

async function createClientRoute(bench: Bench, { product, receiverUrl }: Fleet): Promise<Route> {
  const client = await createClient({
    databaseUrl: product.databaseUrl,
    temporal: { TEMPORAL_ADDRESS: bench.temporalAddress },
    taskQueue: bench.name,
    workflowPrefix: `${bench.name}/`,
    github: { token: 'unused', apiUrl: receiverUrl },
  });
  bench.scope.defer(client.close);
  return (name, token, agent) => {
    const scope = token === product.ownerToken ? client : agent && client.as(agent);
    const [group = '', method = ''] = name.split('.');
    return scope ? Reflect.get(Reflect.get(scope, group), method) : undefined;
  };
}

function createMcpRoute({ http, ownerToken }: Product): Route {
  return (operation, token) => {
    const name = operation.replace('.', '_');
    if (token === ownerToken || !getToolOperation(name)) return undefined;
    return async (input) => {
      const link = { url: http.url, token };
      const { content, isError } = await callMcp<CallToolResult>(
        link,
        'tools/call',
        { name, arguments: input },
        timeoutMs,
      );
      const text = content[0]?.type === 'text' ? content[0].text : '';
      if (isError) throw new Error(`${name} failed: ${text}`);
      return operation === 'report.get' ? { text } : JSON.parse(text);
    };
  };
}

function createScenarioRound(fleet: Fleet, route: Route): Round {
  const { product } = fleet;
  return async (tag, time) => {
    const call = (name: string, input: object, token: string, agent?: string): Promise<unknown> => {
      const send = route(name, token, agent);
      return send ? time(name, () => send(input)) : createHttpCaller(product, name, token)(input);
    };
    const as = (token: string, agent?: string): Api =>
      withOperations({}, (name, input) => call(name, input, token, agent));
    await runScenario({ ...fleet, tag, as, owner: as(product.ownerToken) });
    // The scenario has already read the report, as the owner and as a seat holder.
    for (const [name, { effect, input }] of declared)
      if (effect === 'read' && input.safeParse({}).success && name !== 'report.get' && route(name, product.ownerToken))
        await call(name, {}, product.ownerToken);
  };
}

function createCliRound({ directory }: Bench, { titleGenerator, random, agentCount }: Fleet): Round {
  const options = {
    cwd: directory,
    env: { WATCHBILL_HOME: join(directory, 'home') },
    timeout: timeoutMs,
    maxBuffer: 2 ** 28,
  };
  const pickId = (count: number): number => 1 + Math.floor(random.between([0, count]));
  return async (_, time) => {
    const [room, agent, item] = [
      `room-${pickId(agentCount / 5)}`,
      `agent-${pickId(agentCount)}`,
      `WB-${pickId(10 * agentCount)}`,
    ];
    const lists = ['agent', 'room', 'item', 'session', 'topics', 'machine'].map((noun) => `${noun} list`);
    const commands = Object.entries({
      ...Object.fromEntries(['status', 'report', 'inbox', 'recap', 'why', 'chief', ...lists].map((name) => [name, []])),
      say: [room, titleGenerator.title(), '--wait', '0'],
      send: [agent, titleGenerator.title()],
      'room read': [room],
      'item add': [titleGenerator.title()],
      'item show': [item],
    });
    for (const [name, args] of commands)
      await time(name, () => promisify(execFile)(process.execPath, [cliFile, ...name.split(' '), ...args], options));
  };
}

/** Each call's median time, slowest first. */
async function measureCallTimes(label: string, round: Round): Promise<[name: string, ms: number][]> {
  const samples = new Map<string, number[]>();
  const time: Time = async (name, work) => {
    const startMs = performance.now();
    const value = await work();
    samples.set(name, [...(samples.get(name) ?? []), performance.now() - startMs]);
    return value;
  };
  for (let n = 0; n < roundCount; n++) await round(`${label}-${n}`, time);
  return [...samples]
    .map(([name, all]): [string, number] => [name, computeLatency(all).p50Ms])
    .sort((a, b) => b[1] - a[1]);
}

async function measureFleet(outer: Bench, size: keyof typeof agentCounts): Promise<Map<string, [string, number][]>> {
  const bench = { ...outer, name: `${outer.name}_${size}`, directory: join(outer.directory, size) };
  mkdirSync(bench.directory);
  const fleet = await startFleet(bench, agentCounts[size]);
  const rounds = {
    http: createScenarioRound(fleet, (name, token) => createHttpCaller(fleet.product, name, token)),
    client: createScenarioRound(fleet, await createClientRoute(bench, fleet)),
    mcp: createScenarioRound(fleet, createMcpRoute(fleet.product)),
    cli: createCliRound(bench, fleet),
  };
  const runConcurrently = new Map<string, [string, number][]>();
  for (const [label, round] of Object.entries(rounds)) runConcurrently.set(label, await measureCallTimes(label, round));
  return runConcurrently;
}

/** The operations through each interface, on a small fleet and on one fifty times its size. */
export async function measureOperations(bench: Bench): Promise<Result[]> {
  const small = await measureFleet(bench, 'small');
  const large = await measureFleet(bench, 'large');
  return [...large].flatMap(([label, runConcurrently]) => {
    const before = small.get(label) ?? [];
    const [baseline, value] = [before, runConcurrently].map((all) => computeLatency(all.map(([, ms]) => ms)).p50Ms) as [
      number,
      number,
    ];
    const [[smallName, smallMs] = ['', 0]] = before;
    const slowest = runConcurrently.slice(0, 3).map(([name, ms]) => `${name} ${formatNumber(ms)}`);
    const covered =
      label === 'cli'
        ? `${runConcurrently.length} commands`
        : `${runConcurrently.length} of ${declared.size} operations`;
    return [
      checkAtMost({
        name: `operations.${label}`,
        value,
        unit: 'ms',
        baseline,
        target: 2 * baseline,
        note: `the median of ${covered} with 10,000 sessions, against 200`,
      }),
      checkAtMost({
        name: `operations.${label}.slowest`,
        value: runConcurrently[0]?.[1] ?? 0,
        unit: 'ms',
        baseline: smallMs,
        // No call may grow faster than the fleet does.
        target: (agentCounts.large / agentCounts.small) * smallMs,
        note: `${slowest.join(', ')}; on the small fleet, ${smallName}`,
      }),
    ];
  });
}
