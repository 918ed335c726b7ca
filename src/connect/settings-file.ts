import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';

/** Watchbill's entry in one of a harness's settings files. A null `text` means that the file does not exist. */
export interface SettingsEntry {
  readonly path: string;
  /** Such as "hooks". */
  readonly label: string;
  /** Whether `text` contains the entry exactly as this installation would write it. */
  isInstalledIn(text: string | null): boolean;
  addTo(text: string | null): string;
  /** Returns `original`, the text before `addTo`, unless the file has had other changes since. */
  removeFrom(text: string, original: string | null): string | null;
}

export function createSettingsError(path: string, cause: string, remedy = 'Correct it and try again'): WatchbillError {
  return new WatchbillError('invalid_setting', `${path} ${cause}. ${remedy}.`);
}

export function readSettings(path: string): string | null {
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    throw createSettingsError(path, `cannot be read (${getErrorMessage(error)})`);
  }
  if (!isUtf8(bytes) || bytes.includes(0)) throw createSettingsError(path, 'is not UTF-8 text', 'Save it as UTF-8');
  return bytes.toString();
}

/** Resolves the symlinks in `path`, including a dangling one. */
function resolveLinkTarget(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync(path);
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolveLinkTarget(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path))) : path;
}

export function requireWritable(path: string): void {
  const target = resolveLinkTarget(path);
  let directory = dirname(target);
  while (!fs.existsSync(directory)) directory = dirname(directory);
  try {
    for (const checkedPath of [target, directory].filter(fs.existsSync)) fs.accessSync(checkedPath, fs.constants.W_OK);
  } catch (error) {
    throw createSettingsError(path, `cannot be written (${getErrorMessage(error)})`, 'Make it writable and try again');
  }
}

/**
 * Replaces the file atomically, since a running harness may read it. Preserves symlinks to it, its mode and its owner.
 */
export function writeSettings(path: string, text: string | null): void {
  const target = resolveLinkTarget(path);
  if (text === null) {
    fs.rmSync(target, { force: true });
    return;
  }
  const originalStats = fs.statSync(target, { throwIfNoEntry: false });
  const temporaryPath = `${target}.watchbill-${process.pid}`;
  fs.mkdirSync(dirname(target), { recursive: true });
  try {
    fs.writeFileSync(temporaryPath, text, { mode: 0o600, flush: true });
    if (originalStats && process.getuid?.() === 0) fs.chownSync(temporaryPath, originalStats.uid, originalStats.gid);
    if (originalStats) fs.chmodSync(temporaryPath, originalStats.mode);
    fs.renameSync(temporaryPath, target);
  } finally {
    fs.rmSync(temporaryPath, { force: true });
  }
}
