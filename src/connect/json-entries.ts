import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage } from '../common/errors.ts';
import { isBridge, type McpCommand } from './mcp-command.ts';
import { createSettingsError, type SettingsEntry } from './settings-file.ts';

type Json = Record<string, unknown>;
interface Group {
  hooks: { command?: unknown }[];
}

const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parseJsonSettings(path: string, text: string | null): Json {
  let value: unknown;
  try {
    // `trim` also drops a byte order mark.
    value = JSON.parse(text?.trim() || '{}');
  } catch (error) {
    // Node's error message may quote the file, which can contain API keys.
    const errorOffset = /at position (\d+)/.exec(getErrorMessage(error))?.[1];
    const line = errorOffset && ` at line ${text?.trim().slice(0, Number(errorOffset)).split('\n').length}`;
    throw createSettingsError(path, `is not valid JSON${line ?? ''} (comments and trailing commas are not allowed)`);
  }
  if (!isObject(value)) throw createSettingsError(path, 'does not hold a JSON object');
  return value;
}

/** Uses the indentation and line endings of `originalText`. */
function serializeSettings(value: Json, originalText: string | null): string {
  const text = `${JSON.stringify(value, null, /^[ \t]+(?=")/m.exec(originalText ?? '')?.[0] ?? 2)}\n`;
  return originalText?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

/** Creates an entry under the top-level `key`. `add` and `remove` mutate that key's object. */
function createJsonEntry(
  { path, label, key }: { path: string; label: string; key: string },
  add: (section: Json) => void,
  remove: (section: Json, original: Json) => void,
): SettingsEntry {
  const getSection = (document: Json): Json => {
    const section = document[key] ?? {};
    if (!isObject(section)) throw createSettingsError(path, `has a "${key}" that is not an object`);
    return structuredClone(section);
  };
  const addEntry = (document: Json): Json => {
    const section = getSection(document);
    add(section);
    return { ...document, [key]: section };
  };
  return {
    path,
    label,
    isInstalledIn: (text) => isDeepStrictEqual(addEntry(parseJsonSettings(path, text)), parseJsonSettings(path, text)),
    addTo: (text) => serializeSettings(addEntry(parseJsonSettings(path, text)), text),
    removeFrom(text, originalText) {
      const [document, original] = [parseJsonSettings(path, text), parseJsonSettings(path, originalText)];
      const section = getSection(document);
      remove(section, getSection(original));
      if (isDeepStrictEqual(section, getSection(document))) return text;
      const rest = { ...document, [key]: section as unknown };
      if (Object.keys(section).length === 0) {
        if (key in original) rest[key] = original[key] && section;
        else delete rest[key];
      }
      return isDeepStrictEqual(rest, original) ? originalText : serializeSettings(rest, text);
    },
  };
}

/** Matches the hook command of any installation, so that the hook of a moved installation is replaced. */
export function isWatchbillHook({ command }: { command?: unknown }): boolean {
  return typeof command === 'string' && /\/dist\/hook\/main\.cjs'? (claude|codex) .*\/connections\//.test(command);
}

/** Creates the hooks entry for Claude Code's settings.json or Codex's hooks.json, which share a schema. */
export function createHooksEntry(path: string, events: readonly string[], command: string): SettingsEntry {
  // `timeout` is in seconds, and 3 is the maximum that Codex allows for SessionEnd.
  const ownHook = { type: 'command', command, timeout: 3 };
  const getGroups = (section: Json, event: string): Group[] => {
    const groups = section[event] ?? [];
    if (Array.isArray(groups) && groups.every((group) => Array.isArray(group?.hooks) && group.hooks.every(isObject)))
      return groups;
    throw createSettingsError(path, `has a "hooks.${event}" that is not a list of { "hooks": […] }`);
  };
  return createJsonEntry(
    { path, label: 'hooks', key: 'hooks' },
    (section) => {
      for (const event of events) {
        const groups = getGroups(section, event);
        // Update in place or append, because Codex keys each hook's trust by its index.
        const existingHook = groups.flatMap(({ hooks }) => hooks).find(isWatchbillHook);
        if (existingHook) existingHook.command = command;
        section[event] = existingHook ? groups : [...groups, { hooks: [ownHook] }];
      }
    },
    (section, original) => {
      for (const event of events.filter((eventName) =>
        getGroups(section, eventName).some(({ hooks }) => hooks.some(isWatchbillHook)),
      )) {
        const groups = getGroups(section, event)
          .filter(({ hooks }) => hooks.length === 0 || !hooks.every(isWatchbillHook))
          .map((group) => ({ ...group, hooks: group.hooks.filter((hook) => !isWatchbillHook(hook)) }));
        if (groups.length > 0 || event in original) section[event] = groups;
        else delete section[event];
      }
    },
  );
}

/** The MCP server in Claude Code's .claude.json. */
export function createMcpJsonEntry(path: string, bridge: McpCommand): SettingsEntry {
  return createJsonEntry(
    { path, label: 'MCP server', key: 'mcpServers' },
    (servers) => {
      if (servers.watchbill !== undefined && !isBridge(servers.watchbill))
        throw createSettingsError(path, 'already has an MCP server named watchbill', 'Remove or rename it');
      servers.watchbill = { type: 'stdio', ...(servers.watchbill as object), ...bridge };
    },
    (servers) => {
      if (isBridge(servers.watchbill)) delete servers.watchbill;
    },
  );
}
