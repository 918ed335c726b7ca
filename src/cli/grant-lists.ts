import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { WatchbillError } from '../common/errors.ts';
import type { AgentCommand } from '../relay/commands.ts';
import { parseAllowedPath } from '../relay/sandbox/access.ts';
import { normalizeHost } from '../relay/sandbox/hosts.ts';
import { isWithin } from '../relay/sandbox/rules.ts';
import { resolvePhysicalPath } from '../relay/symlinks.ts';
import { isLoopbackAddress } from '../settings/proxy.ts';

export type GrantOptions = Partial<Record<`${'allow' | 'revoke'}${'Command' | 'Host' | 'Path'}`, readonly string[]>>;

function parseHost(input: string): string {
  const host = normalizeHost(input);
  if (host === undefined)
    throw new WatchbillError(
      'invalid_input',
      `"${input}" is not a host. Give example.com, *.example.com or localhost:5432.`,
    );
  if (/:\/\/[^/]+\/./.test(input))
    throw new WatchbillError(
      'invalid_input',
      `--allow-host cannot be limited to the path in "${input}". To allow all of it, give ${host}.`,
    );
  if (isLoopbackAddress(host) && !/:\d+$/.test(host))
    throw new WatchbillError(
      'invalid_input',
      `A service on this machine is allowed by its port, such as ${host}:5432.`,
    );
  return host;
}

function parsePath(input: string): string {
  const { path, isReadOnly } = parseAllowedPath(input);
  return `${resolvePhysicalPath(resolve(path.replace(/^~(?=\/|$)/, homedir)))}${isReadOnly ? ':ro' : ''}`;
}

function parseNewPath(input: string, home: string): string {
  const { path } = parseAllowedPath(parsePath(input));
  if (!existsSync(path))
    throw new WatchbillError('invalid_input', `--allow-path needs a path that exists, and ${path} does not.`);
  if (isWithin(path, resolvePhysicalPath(home)))
    throw new WatchbillError('invalid_input', `${path} is in Watchbill’s home, which no sandbox may use.`);
  return parsePath(input);
}

interface ListUpdate {
  readonly name: string;
  readonly previous: readonly string[] | undefined;
  /** An empty entry clears the list. */
  readonly added: readonly string[] | undefined;
  readonly removed: readonly string[] | undefined;
  parse(input: string): string;
  /** Entries with the same key replace each other. */
  getKey(input: string): string;
}

function updateList({ name, previous = [], added = [], removed = [], parse, getKey }: ListUpdate): string[] {
  const entryByKey = new Map(previous.map((entry) => [getKey(entry), entry]));
  for (const input of removed) {
    if (!entryByKey.delete(getKey(input)))
      throw new WatchbillError(
        'not_found',
        `The agent has no --allow-${name} "${input}". It has: ${previous.join(', ') || 'none'}.`,
      );
  }
  for (const input of added) {
    if (input.trim() === '') entryByKey.clear();
    else entryByKey.set(getKey(input), parse(input));
  }
  return [...entryByKey.values()];
}

/** Applies the `--allow-…` and `--revoke-…` options to the lists of `previous`. */
export function updateGrantLists(
  home: string,
  previous: AgentCommand | undefined,
  options: GrantOptions,
): Pick<AgentCommand, 'commands' | 'hosts' | 'paths'> {
  const trim = (input: string): string => input.trim();
  return {
    commands: updateList({
      name: 'command',
      previous: previous?.commands,
      added: options.allowCommand,
      removed: options.revokeCommand,
      parse: trim,
      getKey: trim,
    }),
    hosts: updateList({
      name: 'host',
      previous: previous?.hosts,
      added: options.allowHost,
      removed: options.revokeHost,
      parse: parseHost,
      getKey: parseHost,
    }),
    paths: updateList({
      name: 'path',
      previous: previous?.paths,
      added: options.allowPath,
      removed: options.revokePath,
      parse: (input) => parseNewPath(input, home),
      getKey: (input) => parseAllowedPath(parsePath(input)).path,
    }),
  };
}
