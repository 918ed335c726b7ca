// A refresh token works once, so the user's login and a sandbox's copy of it must follow each other.
import { existsSync, readFileSync, realpathSync, renameSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { readRegularFile, replaceFile } from '../regular-file.ts';

const loginSizeMax = 2 ** 20;

/** False for a file that is partly written, and for the blank login that a harness saves after a failed refresh. */
function isUsableLogin(content: Buffer | undefined): content is Buffer {
  try {
    return JSON.parse(String(content)) !== null && !/"refresh_?token":\s*(""|null)/i.test(String(content));
  } catch {
    return false;
  }
}

function writeAtomically(path: string, content: Buffer): void {
  replaceFile(`${path}.${process.pid}`, content);
  renameSync(`${path}.${process.pid}`, path);
}

/** Keeps `copyPath` and `userPath` equal until disposed. The sandbox must be unable to rename the former's directory. */
export function syncLogin(userPath: string, copyPath: string): Disposable {
  const stack = new DisposableStack();
  let syncedContent: Buffer | undefined = existsSync(userPath) ? readFileSync(userPath) : undefined;
  replaceFile(copyPath, syncedContent);
  // A login that the user does not have is never created: it would sign them in to an account of the agent's choice.
  if (syncedContent === undefined) return stack;
  const realUserPath = realpathSync(userPath);

  const copyIfChanged = (from: string, to: string): void => {
    const content = readRegularFile(from, loginSizeMax);
    if (!isUsableLogin(content) || syncedContent?.equals(content)) return;
    writeAtomically(to, content);
    syncedContent = content;
  };
  const sync = (): void => {
    try {
      copyIfChanged(realUserPath, copyPath);
      if (existsSync(realUserPath)) copyIfChanged(copyPath, realUserPath);
    } catch {
      // The next change, or the end of the turn, tries again.
    }
  };
  stack.defer(sync);
  for (const path of [realUserPath, copyPath]) {
    const watcher = watch(dirname(path), (_, name) => name === basename(path) && sync());
    stack.defer(() => watcher.close());
    watcher.on('error', () => undefined).unref();
  }
  return stack;
}
