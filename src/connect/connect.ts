import { rmSync } from 'node:fs';
import { writePrivateFile } from '../cli/local/private-file.ts';
import { getErrorMessage } from '../common/errors.ts';
import type { Connection } from '../http/call.ts';
import type { Api } from '../protocol/api.ts';
import { addTrust, listCodexHooks, removeTrust } from './codex-trust.ts';
import type { HarnessConfigPaths } from './config-paths.ts';
import { type Enrollment, enrollHarness, readStoredJson, revokeEnrollment } from './enrollment.ts';
import { readSettings, requireWritable, writeSettings } from './settings-file.ts';
import { fetchToolset } from './toolset.ts';

const parts = ['mcp', 'hooks'] as const;
type SettingsTexts = Readonly<Record<(typeof parts)[number], string | null>>;

export interface Outcome {
  readonly agent: string | null;
  /** The settings files that were written. */
  readonly changed: string[];
  /** Manual steps that remain for the user. */
  readonly todo: string[];
}

export const trustInstructions = 'In Codex, run /hooks and trust the hooks that run dist/hook/main.cjs.';

const readSettingsTexts = ({ hooks, mcp }: HarnessConfigPaths): SettingsTexts => ({
  hooks: readSettings(hooks.path),
  mcp: readSettings(mcp.path),
});
const getOriginalsPath = (config: HarnessConfigPaths): string => `${config.connectionFile}.originals`;

function addOwnEntries(config: HarnessConfigPaths, texts: SettingsTexts): SettingsTexts {
  const [mcp = null, hooks = null] = parts.map((part) =>
    config[part].isInstalledIn(texts[part]) ? texts[part] : config[part].addTo(texts[part]),
  );
  return { mcp, hooks };
}

function removeOwnEntries(config: HarnessConfigPaths, texts: SettingsTexts): SettingsTexts {
  const originals = readStoredJson<SettingsTexts>(getOriginalsPath(config));
  const hooks = texts.hooks && config.hooks.removeFrom(texts.hooks, originals?.hooks ?? null);
  let { mcp } = texts;
  if (config.harness === 'codex' && mcp && texts.hooks && hooks !== texts.hooks)
    mcp = removeTrust(config.mcp.path, mcp, { path: config.hooks.path, before: texts.hooks, after: hooks });
  return { hooks, mcp: mcp && config.mcp.removeFrom(mcp, originals?.mcp ?? null) };
}

/** Returns the parts that differ. Throws if any of their files is not writable. */
function listChangedParts(
  config: HarnessConfigPaths,
  before: SettingsTexts,
  after: SettingsTexts,
): (typeof parts)[number][] {
  const changed = parts.filter((part) => before[part] !== after[part]);
  for (const part of changed) requireWritable(config[part].path);
  return changed;
}

function writeEntries(config: HarnessConfigPaths, before: SettingsTexts, after: SettingsTexts): string[] {
  return listChangedParts(config, before, after).map((part) => {
    writeSettings(config[part].path, after[part]);
    return config[part].path;
  });
}

/** Marks only Watchbill's hooks as trusted in Codex. Returns the paths that it modified. */
async function trustHooks(config: HarnessConfigPaths): Promise<string[]> {
  const hooks = await listCodexHooks(config.configDirectory, config.command);
  if (!hooks?.length) throw new Error('the codex on PATH could not be asked about its hooks');
  const before = readSettingsTexts(config);
  return writeEntries(config, before, { ...before, mcp: addTrust(config.mcp.path, before.mcp ?? '', hooks) });
}

export async function connectHarness(
  api: Api,
  getConnection: () => Connection,
  config: HarnessConfigPaths,
  name?: string,
): Promise<Outcome> {
  // A dry run, so that no agent or token is created if the settings cannot be edited.
  const initialTexts = readSettingsTexts(config);
  listChangedParts(config, initialTexts, addOwnEntries(config, initialTexts));
  removeOwnEntries(config, initialTexts);

  const agent = await enrollHarness(api, getConnection(), config, name);
  await fetchToolset(config.connectionFile, 10_000);

  // Read again, since a running harness writes these files too.
  const before = readSettingsTexts(config);
  writePrivateFile(getOriginalsPath(config), JSON.stringify(removeOwnEntries(config, before)));
  const changed = writeEntries(config, before, addOwnEntries(config, before));
  const todo: string[] = [];
  try {
    if (config.harness === 'codex') changed.push(...(await trustHooks(config)));
  } catch (error) {
    todo.push(`${trustInstructions} Watchbill could not: ${getErrorMessage(error)}`);
  }
  return { agent, changed: [...new Set(changed)], todo };
}

/** Works while the server is stopped. Keeps the agent, its history and its items. */
export async function disconnectHarness(api: Api, config: HarnessConfigPaths): Promise<Outcome> {
  const before = readSettingsTexts(config);
  const changed = writeEntries(config, before, removeOwnEntries(config, before));
  const enrollment = readStoredJson<Enrollment>(config.connectionFile);
  for (const suffix of ['', '.originals', '.tools', '.stalled'])
    rmSync(config.connectionFile + suffix, { force: true });
  const isRevoked = !enrollment || (await revokeEnrollment(api, enrollment));
  const todo = isRevoked
    ? []
    : [`Its token was deleted here. To revoke it too: watchbill token revoke ${enrollment.tokenId}`];
  return { agent: enrollment?.agent ?? null, changed, todo };
}
