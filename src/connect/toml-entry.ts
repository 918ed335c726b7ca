import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError, type TomlTable } from 'smol-toml';
import { bridgeVariables, isBridge, type McpCommand } from './mcp-command.ts';
import { createSettingsError, type SettingsEntry } from './settings-file.ts';

// No TOML library preserves comments, so tables are edited as text and the result is verified by parsing.

type Keys = readonly string[];
const serverKeys: Keys = ['mcp_servers', 'watchbill'];
export const getTrustKeyPath = (hookKey: string): Keys => ['hooks', 'state', hookKey];

function parseTomlSettings(path: string, text: string | null): TomlTable {
  try {
    return parse(text?.replace(/^\uFEFF/, '') ?? '', { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    throw createSettingsError(path, `is not valid TOML${error instanceof TomlError ? ` at line ${error.line}` : ''}`);
  }
}

const isTable = (value: unknown): value is TomlTable => Object.prototype.toString.call(value) === '[object Object]';
const getValueAt = (table: unknown, keys: Keys): unknown =>
  keys.reduce((inner, key) => (isTable(inner) ? inner[key] : undefined), table);

/** Lists each leaf value with its path, excluding those under `keys`. */
function listLeavesOutside(value: unknown, keys: Keys, path: Keys = []): [Keys, unknown][] {
  if (isDeepStrictEqual(path, keys)) return [];
  if (!isTable(value)) return [[path, value]];
  return Object.keys(value)
    .sort()
    .flatMap((key) => listLeavesOutside(value[key], keys, [...path, key]));
}

function parseOrNull(text: string): TomlTable | null {
  try {
    return parseTomlSettings('', text);
  } catch {
    return null;
  }
}

/** Removes the table at `keys` and its subtables, with the blank line above each. Preserves comments. */
function removeTable(text: string, keys: Keys): string {
  const keptLines: string[] = [];
  let isInside = false;
  for (const line of text.split(/(?<=\n)/)) {
    const header = /^\s*\[/.test(line) ? parseOrNull(line) : null;
    if (header) {
      isInside = getValueAt(header, keys) !== undefined;
      if (isInside && keptLines.at(-1)?.trim() === '') keptLines.pop();
    }
    if (!isInside || /^\s*(#|$)/.test(line)) keptLines.push(line);
  }
  return keptLines.join('');
}

/** Sets the table at `keys`, or removes it if `table` is undefined. Changes no other value. */
export function setTable(path: string, text: string, keys: Keys, table?: object): string {
  const before = parseTomlSettings(path, text);
  if (isDeepStrictEqual(structuredClone(getValueAt(before, keys)), structuredClone(table))) return text;
  let changed = removeTable(text, keys);
  if (table) {
    const newline = text.includes('\r\n') ? '\r\n' : '\n';
    const separator = changed === '' ? '' : changed.endsWith('\n') ? '\n' : '\n\n';
    const added = stringify(keys.reduceRight((inner, key) => ({ [key]: inner }), table));
    changed += `${separator}${added.trim()}\n`.replaceAll('\n', newline);
  }
  const after = parseOrNull(changed);
  const isExact =
    after !== null &&
    isDeepStrictEqual(listLeavesOutside(after, keys), listLeavesOutside(before, keys)) &&
    (getValueAt(after, keys) === undefined) === (table === undefined);
  if (isExact) return changed;
  throw createSettingsError(
    path,
    `has ${keys[0]} in a form that cannot be edited`,
    `Write it as [${keys[0]}.NAME] tables`,
  );
}

export function findTable(path: string, text: string | null, keys: Keys): object | undefined {
  const table = getValueAt(parseTomlSettings(path, text), keys);
  return isTable(table) ? table : undefined;
}

/** The MCP server in Codex's config.toml. */
export function createMcpTomlEntry(path: string, bridge: McpCommand): SettingsEntry {
  const addTo = (text: string | null): string => {
    const existingTable = findTable(path, text, serverKeys);
    if (existingTable && !isBridge(existingTable))
      throw createSettingsError(path, 'already has an MCP server named watchbill', 'Remove or rename it');
    // Codex passes an MCP server only the variables in `env_vars`.
    return setTable(path, text ?? '', serverKeys, { ...existingTable, ...bridge, env_vars: [...bridgeVariables] });
  };
  return {
    path,
    label: 'MCP server',
    isInstalledIn: (text) => addTo(text) === text,
    addTo,
    removeFrom(text, original) {
      if (!isBridge(findTable(path, text, serverKeys))) return text;
      const rest = setTable(path, text, serverKeys);
      return rest.trimEnd() === (original ?? '').trimEnd() ? original : rest;
    },
  };
}
