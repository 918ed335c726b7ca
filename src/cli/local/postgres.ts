import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Daemon, type DaemonOptions, endDaemon, launchDaemon } from './daemon.ts';
import { claimFreePort, loopback } from './ports.ts';
import { getPostgresAccount, openDataDirectory } from './postgres-account.ts';
import { type Cluster, prepareCluster, superuser } from './postgres-cluster.ts';
import { choosePostgres } from './postgres-version.ts';
import { getProcessIdentity } from './process-identity.ts';
import { superviseProcess } from './supervisor.ts';

export interface LocalPostgres {
  /** Connects as the superuser. */
  readonly url: string;
  stop(): Promise<void>;
}

// Avoids 5432, which an installed but stopped PostgreSQL may need later.
const preferredPort = 25_432;

/** Starts and supervises a private PostgreSQL in `options.directory`, initialising it on first use. */
export async function startPostgres(options: DaemonOptions): Promise<LocalPostgres> {
  mkdirSync(options.directory, { recursive: true, mode: 0o700 });
  await endDaemon(options.directory);

  const dataDirectory = join(options.directory, 'data');
  const account = await getPostgresAccount(dataDirectory);
  const cluster: Cluster = { postgres: await choosePostgres(dataDirectory, account, options), dataDirectory, account };
  const password = await prepareCluster(cluster);

  const claim = await claimFreePort(preferredPort);
  const { stop } = await superviseProcess('PostgreSQL', [claim], options, (current) =>
    launchPostgres(cluster, claim.port, current),
  );
  return { url: `postgres://${superuser}:${password}@${loopback}:${claim.port}/postgres`, stop };
}

async function launchPostgres(cluster: Cluster, port: number, options: DaemonOptions): Promise<Daemon> {
  removeStaleLock(cluster.dataDirectory);
  using data = openDataDirectory(cluster.dataDirectory, cluster.account);
  const args = [
    ...['-D', data.path],
    `--listen_addresses=${loopback}`,
    `--port=${port}`,
    // A socket's path is limited to about 100 bytes, which a home's path can exceed.
    '--unix_socket_directories=',
    '--max_connections=200',
    // Watchbill's log adds the time.
    '--log_line_prefix=',
  ];
  const readyLine = /database system is ready to accept connections/;
  return await launchDaemon(
    { name: 'PostgreSQL', file: cluster.postgres, args, spawnOptions: data.spawnOptions, readyLine },
    options,
  );
}

/**
 * PostgreSQL treats a zombie in postmaster.pid, common in containers, as a running server. Its other
 * check, which refuses to start while an old backend holds the directory's shared memory, does not need this file.
 */
function removeStaleLock(dataDirectory: string): void {
  const file = join(dataDirectory, 'postmaster.pid');
  if (existsSync(file) && !getProcessIdentity(Math.abs(Number.parseInt(readFileSync(file, 'utf8'), 10)))) rmSync(file);
}
