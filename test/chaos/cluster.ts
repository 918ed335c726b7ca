import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { execa, execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { startPostgres } from '../../src/cli/local/postgres.ts';
import { getIdentityPid } from '../../src/cli/local/process-identity.ts';
import { startTemporal } from '../../src/cli/local/temporal.ts';
import { cache, daemonIn, scratchDirectory } from '../cli/local/support.ts';
import { startFaultProxy } from './network.ts';

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
export type Replica = Awaited<ReturnType<typeof startReplica>>;

const cli = resolve('dist/cli/main.js');

/** Suspends `pids` until the returned function is called. A separate shell sends SIGCONT even if this process is killed. */
function freeze(pids: number[]) {
  const script = 'kill -STOP "$@"; read _; kill -CONT "$@"';
  const shell = spawn('/bin/sh', ['-c', script, 'sh', ...pids.map(String)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const closed = once(shell, 'close');
  return async () => void (shell.stdin.end() && (await closed));
}

/** Returns the pids of a server and its children. Each PostgreSQL child has its own process group. */
function getProcessTreePids(directory: string) {
  const pid = getIdentityPid(daemonIn(directory));
  const file = `/proc/${pid}/task/${pid}/children`;
  const children = existsSync(file) ? readFileSync(file, 'utf8') : execaSync({ reject: false })`pgrep -P ${pid}`.stdout;
  return [pid, ...children.split(/\s+/).filter(Boolean).map(Number)];
}

async function startBackend<Running extends { stop(): Promise<void> }>(
  directory: string,
  launch: (options: { directory: string; cache: string; report(): void }) => Promise<Running>,
) {
  const start = () => launch({ directory, cache, report: () => undefined });
  const backend = {
    /** Undefined while it is down, when another process may take its port. */
    running: (await start()) as Running | undefined,
    freeze: () => freeze(getProcessTreePids(directory)),
    async end(how: 'kill' | 'stop' | 'wipe') {
      const { running } = backend;
      backend.running = undefined;
      if (how !== 'stop')
        execaSync({ reject: false })`/bin/sh -c ${`kill -KILL ${getProcessTreePids(directory).join(' ')}`}`;
      await running?.stop();
      if (how === 'wipe') rmSync(directory, { recursive: true });
      return async () => {
        backend.running = await start();
      };
    },
  };
  onTestFinished(() => backend.running?.stop());
  return backend;
}

const getPort = (url: string | undefined) => (url === undefined ? undefined : Number(new URL(url).port));

interface ClusterContext {
  readonly cwd: string;
  readonly variables: Record<string, string>;
  postgresUrl(): string | undefined;
  temporalPort(): number | undefined;
  /** Crashes and logged errors that no injected fault explains. */
  readonly processErrors: string[];
}

async function startReplica(name: string, role: 'server' | 'worker', context: ClusterContext) {
  const [toPostgres, toTemporal] = await Promise.all([
    startFaultProxy(() => getPort(context.postgresUrl())),
    startFaultProxy(context.temporalPort),
  ]);
  const env = {
    ...context.variables,
    DATABASE_URL: Object.assign(new URL(context.postgresUrl()), { port: toPostgres.port }).href,
    TEMPORAL_ADDRESS: `127.0.0.1:${toTemporal.port}`,
    WATCHBILL_PORT: '0',
    WATCHBILL_WORKER_PORT: '0',
  };
  let child: ReturnType<typeof spawn>;
  let closed: Promise<unknown>;
  let isEnding = false;

  const start = () =>
    new Promise<void>((ready) => {
      isEnding = false;
      child = spawn(process.execPath, [cli, role], { cwd: context.cwd, env });
      createInterface(child.stderr).on('line', (line) => context.processErrors.push(`${name} printed: ${line}`));
      createInterface(child.stdout).on('line', (line) => {
        const { level, msg, url } = JSON.parse(line);
        if (process.env.CHAOS_LOG) console.log(name, line);
        if (level === 'error' || level === 'fatal') context.processErrors.push(`${name} logged: ${line}`);
        if (msg !== 'Ready.') return;
        replica.url = url;
        ready();
      });
      closed = once(child, 'close').then(([code, signal]) => {
        replica.url = undefined;
        if (!isEnding) context.processErrors.push(`${name} exited unexpectedly (${code ?? signal})`);
        ready();
      });
    });
  const replica = {
    name,
    role,
    toPostgres,
    toTemporal,
    url: undefined as string | undefined,
    freeze: () => freeze([child.pid]),
    async end(signal: 'SIGKILL' | 'SIGTERM') {
      isEnding = true;
      replica.url = undefined;
      child.kill(signal);
      await closed;
      return start;
    },
  };
  onTestFinished(async () => void (await replica.end('SIGKILL')));
  await start();
  return replica;
}

/** PostgreSQL, Temporal, `size` servers and as many workers, and a load balancer that does not notice a frozen server. */
export async function startCluster(size: number, variables: Record<string, string> = {}) {
  const cwd = scratchDirectory();
  const [postgres, temporal] = await Promise.all([
    startBackend(join(cwd, 'postgres'), startPostgres),
    startBackend(join(cwd, 'temporal'), startTemporal),
  ]);
  const context: ClusterContext = {
    cwd,
    variables,
    postgresUrl: () => postgres.running?.url,
    temporalPort: () => getPort(temporal.running && `grpc://${temporal.running.address}`),
    processErrors: [],
  };
  const env = { DATABASE_URL: context.postgresUrl() };
  const migrated = await execa(process.execPath, [cli, 'migrate', '--owner-token', '--json'], {
    cwd,
    env,
    extendEnv: false,
  });
  const replicas = await Promise.all(
    (['server', 'worker'] as const).flatMap((role) =>
      Array.from({ length: size }, (_, index) => startReplica(`${role} ${index + 1}`, role, context)),
    ),
  );

  let turn = 0;
  const balancer = await startFaultProxy(() => {
    const serving = replicas.filter(({ role, url }) => role === 'server' && url);
    return getPort(serving[turn++ % serving.length]?.url);
  });
  const ownerToken: string = JSON.parse(migrated.stdout).token;
  return { postgres, temporal, replicas, balancer, ownerToken, processErrors: context.processErrors };
}
