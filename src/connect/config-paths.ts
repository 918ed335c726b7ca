import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { getHookCommand } from '../hook/command.ts';
import type { Harness } from '../hook/event.ts';
import { eventsOf } from '../protocol/hook.ts';
import { createHooksEntry, createMcpJsonEntry } from './json-entries.ts';
import { getMcpCommand } from './mcp-command.ts';
import type { SettingsEntry } from './settings-file.ts';
import { createMcpTomlEntry } from './toml-entry.ts';

export const harnessNames: Readonly<Record<Harness, string>> = { claude: 'Claude Code', codex: 'Codex' };

/** The paths of a harness's user settings in the current environment, and Watchbill's entries in them. */
export interface HarnessConfigPaths {
  readonly harness: Harness;
  readonly home: string;
  readonly configDirectory: string;
  readonly connectionFile: string;
  readonly command: string;
  readonly hooks: SettingsEntry;
  readonly mcp: SettingsEntry;
}

export function getHarnessConfigPaths(harness: Harness, home: string): HarnessConfigPaths {
  const directoryOverride = process.env[harness === 'claude' ? 'CLAUDE_CONFIG_DIR' : 'CODEX_HOME'];
  const configDirectory = directoryOverride ? resolve(directoryOverride) : join(homedir(), `.${harness}`);
  // A user may have several config directories, each connected as a different agent.
  const directoryHash = hash('sha256', configDirectory).slice(0, 8);
  const connectionFile = join(home, 'connections', `${harness}-${directoryHash}.json`);
  const [command, bridge] = [getHookCommand(harness, connectionFile), getMcpCommand(connectionFile)];
  const hooks = createHooksEntry(
    join(configDirectory, harness === 'claude' ? 'settings.json' : 'hooks.json'),
    eventsOf[harness],
    command,
  );
  const mcp =
    harness === 'claude'
      ? createMcpJsonEntry(join(directoryOverride ? configDirectory : homedir(), '.claude.json'), bridge)
      : createMcpTomlEntry(join(configDirectory, 'config.toml'), bridge);
  return { harness, home, configDirectory, connectionFile, command, hooks, mcp };
}
