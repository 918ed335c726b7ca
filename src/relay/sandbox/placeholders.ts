// bubblewrap protects a path by mounting over it, so a missing one needs something to mount on. A directory is
// invisible to git. Removing it would undo the mount in every sandbox, so the last process to leave removes it.
import { hash } from 'node:crypto';
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../../cli/local/lock.ts';
import { getProcessIdentity, isRunning } from '../../cli/local/process-identity.ts';
import { readRegularFile } from '../regular-file.ts';

export interface Placeholder {
  readonly path: string;
  /** For a path at which git fails on a directory: the content of a file that has no effect. */
  readonly content?: string;
  /** For a directory in a working tree, which `git clean` and `git stash -u` would remove unless it is ignored. */
  readonly isInWorkingTree?: boolean;
}

const ignoreRule = '# A placeholder of Watchbill’s sandbox, until the turn ends.\n*\n';

async function lockRegistry(registry: string): Promise<Disposable> {
  for (;;) {
    const lock = tryLock(join(registry, 'lock'));
    if (lock.kind === 'acquired') return { [Symbol.dispose]: lock.release };
    await sleep(5);
  }
}

function removeIfUnused({ path, content, isInWorkingTree }: Placeholder): void {
  try {
    if (isInWorkingTree && readRegularFile(join(path, '.gitignore'))?.toString() === ignoreRule)
      rmSync(join(path, '.gitignore'));
    if (content === undefined) rmdirSync(path);
    else if (readRegularFile(path)?.toString() === content) rmSync(path);
  } catch {
    // The owner has since removed it, or put something there.
  }
}

/** Creates the missing `placeholders` until the result is disposed. Sandboxes that may share one pass the same `key`. */
export async function holdPlaceholders(
  placeholders: readonly Placeholder[],
  key: string,
  home: string,
): Promise<AsyncDisposable> {
  const registry = join(home, 'placeholders', hash('sha256', key).slice(0, 16));
  const [holdersDirectory, logPath] = [join(registry, 'holders'), join(registry, 'created.jsonl')];
  const holderPath = join(holdersDirectory, getProcessIdentity(process.pid) ?? String(process.pid));
  mkdirSync(holdersDirectory, { recursive: true });
  {
    using _lock = await lockRegistry(registry);
    writeFileSync(holderPath, '');
    for (const placeholder of placeholders) {
      const { path, content } = placeholder;
      if (!existsSync(dirname(path)) || lstatSync(path, { throwIfNoEntry: false })) continue;
      // Logged first, so that the next holder removes it if this process is killed.
      appendFileSync(logPath, `${JSON.stringify(placeholder)}\n`);
      try {
        if (content === undefined) mkdirSync(path);
        else writeFileSync(path, content, { flag: 'wx' });
        if (placeholder.isInWorkingTree) writeFileSync(join(path, '.gitignore'), ignoreRule, { flag: 'wx' });
      } catch {
        // What this process cannot create, neither can the agent.
      }
    }
  }
  return {
    async [Symbol.asyncDispose]() {
      using _lock = await lockRegistry(registry);
      rmSync(holderPath, { force: true });
      if (readdirSync(holdersDirectory).some(isRunning) || !existsSync(logPath)) return;
      for (const line of readFileSync(logPath, 'utf8').trim().split('\n')) removeIfUnused(JSON.parse(line));
      rmSync(logPath);
    },
  };
}
