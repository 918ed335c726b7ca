import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import type { DaemonOptions } from './daemon.ts';
import { findExecutables } from './executables.ts';
import { tryLock } from './lock.ts';
import type { Program } from './programs.ts';

export type FetchOptions = Pick<DaemonOptions, 'cache' | 'report' | 'signal'>;

interface Source {
  readonly name: string;
  fetch(prefix: string, signal: AbortSignal | undefined): Promise<unknown>;
}

const progressIntervalMs = 5_000;

/** Returns the local executables of `program`: installed ones first, then the cached one. */
export function findProgram(program: Program, cache: string): string[] {
  const { executable, completionMarker } = getCachePath(program, cache);
  const installed = findExecutables(program.executable, program.installedIn);
  return existsSync(completionMarker) ? [...installed, executable] : installed;
}

/** Downloads `program` into the cache, or waits for a concurrent download, and returns its path. */
export async function fetchProgram(program: Program, options: FetchOptions): Promise<string> {
  const { prefix, executable, completionMarker } = getCachePath(program, options.cache);
  const startedAtMs = Date.now();
  using _progress = setInterval(() => {
    options.report(`Still fetching ${program.name} (${Math.round((Date.now() - startedAtMs) / 1000)} s).`);
  }, progressIntervalMs);

  ensureWritable(options.cache);
  while (!existsSync(completionMarker)) {
    const lock = tryLock(`${prefix}.lock`);
    if (lock.kind === 'held') {
      await sleep(200, undefined, { signal: options.signal });
      continue;
    }
    try {
      if (existsSync(completionMarker)) break;
      await fetchFromFirstSource(program, prefix, options);
      writeFileSync(completionMarker, '');
    } finally {
      lock.release();
    }
  }
  return executable;
}

/** A conda environment is not relocatable, so it is installed at `prefix` and `completionMarker` is written last. */
function getCachePath(program: Program, cache: string): Record<'prefix' | 'executable' | 'completionMarker', string> {
  const prefix = join(cache, program.cacheName);
  return { prefix, executable: join(prefix, 'bin', program.executable), completionMarker: join(prefix, '.complete') };
}

function ensureWritable(cache: string): void {
  try {
    mkdirSync(cache, { recursive: true });
    accessSync(cache, constants.W_OK);
  } catch (cause) {
    const message = `Cannot use ${cache} (${getErrorMessage(cause)}). Set WATCHBILL_CACHE to a directory you can write to.`;
    throw new WatchbillError('start_failed', message, { cause });
  }
}

async function fetchFromFirstSource(program: Program, prefix: string, options: FetchOptions): Promise<void> {
  const failures: string[] = [];
  for (const source of listSources(program)) {
    options.report(`Fetching ${program.name} from ${source.name} into ${prefix}. This happens once.`);
    rmSync(prefix, { recursive: true, force: true });
    try {
      await source.fetch(prefix, options.signal);
      return;
    } catch (error) {
      options.signal?.throwIfAborted();
      failures.push(`From ${source.name}: ${getErrorMessage(error)}`);
    }
  }
  const remedy = `Install it so that \`${program.executable}\` is on PATH, or set ${program.replacedBy}.`;
  throw new WatchbillError('start_failed', [`Could not fetch ${program.name}. ${remedy}`, ...failures].join('\n'));
}

function listSources(program: Program): Source[] {
  const download: Source = { name: program.downloadName, fetch: program.download };
  const [conda] = ['micromamba', 'mamba', 'conda'].flatMap((client) => findExecutables(client));
  if (!conda) return [download];

  const create = ['create', '--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  const condaForge: Source = {
    name: 'conda-forge',
    fetch: (prefix, cancelSignal) =>
      execa(conda, [...create, '--prefix', prefix, program.condaPackage], { cancelSignal, stdin: 'ignore' }),
  };
  return [condaForge, download];
}
