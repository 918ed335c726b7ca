// What each `--allow` level permits, for all harnesses.
import { resolve } from 'node:path';
import { getPhysicalSegments } from '../symlinks.ts';
import { type Allow, allowLevels, type Turn } from './driver.ts';

type GrantedCommands = Pick<Turn, 'commands' | 'exactCommands'>;

export const commandsByLevel: Readonly<Record<Allow, readonly string[]>> = {
  read: ['git status', 'git diff', 'git log', 'git show'],
  edit: [],
  commit: ['git add', 'git commit'],
  push: ['git push'],
};

/** One program and its arguments: nothing chained, substituted or redirected. */
const simpleCommand = /(?:[^;&|<>(){}$`\\\n\r'"]|'[^']*'|"[^"$`\\]*")+/g;

export function isGranted(grant: Allow | null, allow: Allow): boolean {
  return grant !== null && allowLevels.indexOf(grant) <= allowLevels.indexOf(allow);
}

export function hasCommandPrefix(command: string, prefix: string): boolean {
  return command === prefix || command.startsWith(`${prefix} `);
}

/** A granted command that has a pipe or a redirection is no prefix, and permits only itself. */
export function isExactCommand(line: string, { commands, exactCommands = [] }: GrantedCommands): boolean {
  return [...commands, ...exactCommands].includes(line.trim());
}

/** Returns the lowest level that permits the shell command `line`. Simple commands may be joined only by `&&`. */
export function getCommandGrant(line: string, granted: GrantedCommands): Allow | null {
  if (isExactCommand(line, granted)) return 'read';
  if (!/^_(?:&&_)*$/.test(line.replace(simpleCommand, '_'))) return null;
  const grants = (line.match(simpleCommand) ?? []).map((command) => getSimpleGrant(command.trim(), granted));
  return allowLevels.find((level) => grants.every((grant) => isGranted(grant, level))) ?? null;
}

function getSimpleGrant(command: string, { commands, exactCommands }: GrantedCommands): Allow | null {
  if (exactCommands?.includes(command) || commands.some((prefix) => hasCommandPrefix(command, prefix))) return 'read';
  // These options make git write a file or run an arbitrary program.
  if (/ --(?:out|ext|exec|rec)/.test(command.replace(/['"]/g, ''))) return null;
  return (
    allowLevels.find((level) => commandsByLevel[level].some((prefix) => hasCommandPrefix(command, prefix))) ?? null
  );
}

/** A harness may or may not normalize `symlink/..` before it opens `path`, so both destinations count. */
function listDestinations(path: string, cwd: string): string[][] {
  return [path, resolve(cwd, path)].map((candidatePath) => getPhysicalSegments(cwd, candidatePath));
}

export function isInside(path: string, cwd: string): boolean {
  return listDestinations(path, cwd).every(([firstSegment]) => firstSegment !== '..');
}

/** Returns the lowest level that permits editing all of `paths`. */
export function getEditGrant(paths: readonly string[], cwd: string): Allow | null {
  // Write access to .git would control what the next `git status` executes.
  const isEditable = (path: string): boolean =>
    isInside(path, cwd) && !listDestinations(path, cwd).flat().includes('.git');
  return paths.length > 0 && paths.every(isEditable) ? 'edit' : null;
}
