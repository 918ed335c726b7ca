import type { AgentCommand } from '../commands.ts';
import { parseRun } from '../commands.ts';
import { isGranted } from '../drivers/grants.ts';
import { resolvePhysicalPath } from '../symlinks.ts';

/** What a sandbox may change. An approval can add to it for the rest of a turn. */
export interface Access {
  readonly canEdit: boolean;
  readonly canCommit: boolean;
  readonly canPush: boolean;
  readonly readablePaths: readonly string[];
  readonly writablePaths: readonly string[];
}

const commitPattern =
  /\bgit\b[^;&|]*\s(add|commit|merge|mv|rm|restore|reset|stash|switch|checkout|rebase|revert|cherry-pick)\b/;
const pushPattern = /\bgit\b[^;&|]*\s(push|fetch|pull)\b|\bgh\s/;

/** Adds what the shell command `line` needs of git. Returns `access` itself if it has that already. */
export function addCommandAccess(access: Access, line: string): Access {
  const canPush = access.canPush || pushPattern.test(line);
  const canCommit = access.canCommit || canPush || commitPattern.test(line);
  return canPush === access.canPush && canCommit === access.canCommit ? access : { ...access, canCommit, canPush };
}

/** Splits an entry of `--allow-path`. */
export function parseAllowedPath(entry: string): { path: string; isReadOnly: boolean } {
  return { path: entry.replace(/:ro$/, ''), isReadOnly: entry.endsWith(':ro') };
}

/** `workspace` has the turn's own level, which is `read` for a session of a `--repo` agent that has no item. */
export function getInitialAccess(
  { run, repo, paths = [] }: AgentCommand,
  workspace: Pick<AgentCommand, 'allow' | 'commands'> & { readonly isWorktree: boolean },
): Access {
  const isPlainCommand = parseRun(run).surface === 'exec';
  const mayWrite = isPlainCommand || isGranted('edit', workspace.allow);
  // The paths were stored with their symlinks resolved, so an agent has redirected any that differs now.
  const allowedPaths = paths.map(parseAllowedPath).filter(({ path }) => resolvePhysicalPath(path) === path);
  const access: Access = {
    canEdit: mayWrite && (repo === undefined || workspace.isWorktree),
    canCommit: isGranted('commit', workspace.allow) || (isPlainCommand && workspace.isWorktree),
    canPush: isGranted('push', workspace.allow),
    readablePaths: allowedPaths.map(({ path }) => path),
    writablePaths: allowedPaths.flatMap(({ path, isReadOnly }) => (mayWrite && !isReadOnly ? path : [])),
  };
  return mayWrite ? workspace.commands.reduce(addCommandAccess, access) : access;
}
