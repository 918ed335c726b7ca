// What a server may add to the grants of this machine's agents. The file is local, so no server can change it.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { parse } from 'smol-toml';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import type { ApprovalRequest } from '../protocol/approval.ts';
import { getCommandGrant } from './drivers/grants.ts';
import { matchesHost, normalizeHost } from './sandbox/hosts.ts';
import { isWithin } from './sandbox/rules.ts';
import { resolvePhysicalPath } from './symlinks.ts';

const keys = ['harnesses', 'directories', 'commands', 'hosts', 'tools'] as const;
type Key = (typeof keys)[number];

/** In each list, `*` stands for anything. */
export type MachineTrust = Readonly<Record<Key, readonly string[]>>;

const fullTrust: MachineTrust = { harnesses: ['*'], directories: ['*'], commands: ['*'], hosts: ['*'], tools: ['*'] };
const noTrust: MachineTrust = { harnesses: ['*'], directories: [], commands: [], hosts: [], tools: [] };

/** Each returns the entry in its normal form, or undefined if it is not `expected`. */
const entryParsers: Readonly<Record<Key, { expected: string; parse(entry: string): string | undefined }>> = {
  harnesses: {
    expected: 'claude, codex, acp or exec',
    parse: (entry) => /^(claude|codex|acp|exec)$/.exec(entry.toLowerCase())?.[0],
  },
  directories: {
    expected: 'an absolute path',
    parse: (entry) => [entry.replace(/^~(?=\/|$)/, homedir)].filter(isAbsolute).map(resolvePhysicalPath)[0],
  },
  commands: { expected: 'the first words of a command', parse: (entry) => entry || undefined },
  hosts: { expected: 'HOST or HOST:PORT', parse: normalizeHost },
  tools: { expected: 'the name of a tool', parse: (entry) => entry.toLowerCase() || undefined },
};

export function getTrustPath(home: string): string {
  return join(home, 'trust.toml');
}

function parseTrust(text: string): MachineTrust {
  const trust = { ...noTrust };
  const seenKeys = new Set<Key>();
  for (const [name, value] of Object.entries(parse(text))) {
    const key = keys.find((known) => known === name.toLowerCase());
    if (!key) throw new Error(`"${name}" is none of ${keys.join(', ')}`);
    if (seenKeys.has(key)) throw new Error(`${key} is set twice`);
    seenKeys.add(key);
    trust[key] = [value].flat().map((entry) => {
      const { expected, parse: parseEntry } = entryParsers[key];
      const parsed = typeof entry === 'string' && (entry.trim() === '*' ? '*' : parseEntry(entry.trim()));
      if (!parsed) throw new Error(`${JSON.stringify(entry)} in ${key} is not ${expected}`);
      return parsed;
    });
  }
  return trust;
}

/** Without a file, the relay inside `up` trusts its owner with everything, and a remote one with nothing. */
export function readMachineTrust(home: string, { isLocal }: { isLocal: boolean }): MachineTrust {
  const path = getTrustPath(home);
  if (!existsSync(path)) return isLocal ? fullTrust : noTrust;
  try {
    return parseTrust(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    throw new WatchbillError(
      'invalid_setting',
      `${path} cannot be used: ${getErrorMessage(error).trim()}. Correct it, and save it as UTF-8.`,
    );
  }
}

/** Returns the list that would have to name `request`, or undefined if the machine accepts an approval of it. */
export function findRejectingList(
  trust: MachineTrust,
  harness: string,
  { kind, subject }: ApprovalRequest,
): Key | undefined {
  const check = (key: Key, matches: (entry: string) => boolean): Key | undefined =>
    trust[key].some((entry) => entry === '*' || matches(entry)) ? undefined : key;
  if (kind !== 'question' && check('harnesses', (entry) => entry === harness)) return 'harnesses';
  switch (kind) {
    case 'question':
      return undefined;
    case 'command':
      return check('commands', () => getCommandGrant(subject, { commands: trust.commands }) === 'read');
    case 'host':
      return check('hosts', (entry) => matchesHost(entry, subject));
    case 'tool':
      return check('tools', (entry) => subject.toLowerCase().startsWith(`${entry} `));
    case 'read-path':
    case 'write-path':
      return check('directories', (entry) => isWithin(subject, entry));
  }
}
