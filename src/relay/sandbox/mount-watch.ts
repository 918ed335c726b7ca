// Linux drops a sandbox's mount when a process outside deletes or replaces the path, as `git config` does its file.
import { lstatSync, watch } from 'node:fs';
import { dirname } from 'node:path';

function getFileIdentity(path: string): string | undefined {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.birthtimeNs}`;
}

/** Calls `onReplaced` when one of the existing `paths` is no longer the same file, until disposed. */
export function watchMountPoints(paths: readonly string[], onReplaced: (path: string) => void): Disposable {
  const stack = new DisposableStack();
  if (process.platform !== 'linux') return stack;
  const entries = paths.map((path) => ({ path, identity: getFileIdentity(path) })).filter(({ identity }) => identity);
  for (const [directory, children] of Map.groupBy(entries, ({ path }) => dirname(path))) {
    const watcher = watch(directory, (_, name) => {
      const entry = children.find(({ path }) => path === `${directory}/${name}`);
      if (entry && getFileIdentity(entry.path) !== entry.identity) onReplaced(entry.path);
    });
    watcher.on('error', () => onReplaced(directory));
    stack.defer(() => watcher.close());
  }
  return stack;
}
