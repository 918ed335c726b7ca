import { fileURLToPath } from 'node:url';
import { formatShellCommand } from '../common/text.ts';
import type { Harness } from './event.ts';

/** The path of a built file, whether this module runs from `src/` or from `dist/`. */
export function getBuiltPath(file: string): string {
  return fileURLToPath(new URL(`../../dist/${file}`, import.meta.url));
}

/**
 * Returns the shell command for all hook events. It exits with 0 and no output even if Node or Watchbill is
 * uninstalled.
 */
export function getHookCommand(harness: Harness, connectionFile?: string): string {
  const argv = [process.execPath, getBuiltPath('hook/main.cjs'), harness, ...(connectionFile ? [connectionFile] : [])];
  return `${formatShellCommand(argv)} 2>/dev/null || true`;
}
