import { renameSync, writeFileSync } from 'node:fs';

/** Atomically writes `text` to `path` with mode 0600. */
export function writePrivateFile(path: string, text: string): void {
  const temporaryPath = `${path}.new`;
  writeFileSync(temporaryPath, text, { mode: 0o600, flush: true });
  renameSync(temporaryPath, path);
}
