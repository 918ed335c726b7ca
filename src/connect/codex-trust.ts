import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { connectToCodex } from '../relay/drivers/codex-rpc.ts';
import { spawnProgram } from '../relay/drivers/exec-program.ts';
import { launchUnconfined } from '../relay/launcher.ts';
import { isWatchbillHook } from './json-entries.ts';
import { findTable, getTrustKeyPath, setTable } from './toml-entry.ts';

// Codex silently skips a hook unless config.toml has its hash, under a key built from its file path and indexes.

export interface ListedHook {
  readonly key: string;
  readonly command?: string;
  readonly currentHash: string;
  readonly trustStatus: string;
  readonly enabled: boolean;
}

const requestTimeoutMs = 15_000;

/** Lists the hooks with `command`, as reported by the `codex` on PATH. Returns undefined if the query fails. */
export async function listCodexHooks(directory: string, command: string): Promise<ListedHook[] | undefined> {
  const ignore = (): undefined => undefined;
  const signal = AbortSignal.timeout(requestTimeoutMs);
  const options = { command: ['codex', 'app-server'], cwd: '.', env: process.env, signal, log: ignore } as const;
  const program = await spawnProgram({ ...options, launch: launchUnconfined }).catch(ignore);
  if (!program) return undefined;
  try {
    const codex = await connectToCodex(program, { read: ignore }, program.terminate);
    const { data } = (await codex.request('hooks/list', { cwds: [directory] })) as { data: [{ hooks: ListedHook[] }] };
    return data[0].hooks.filter((hook) => hook.command === command);
  } catch {
    return undefined;
  } finally {
    program.stdin.end();
    await program.ended;
  }
}

export function addTrust(path: string, config: string, hooks: readonly ListedHook[]): string {
  return hooks.reduce((text, { key, currentHash }) => {
    const table = { ...findTable(path, text, getTrustKeyPath(key)), trusted_hash: currentHash };
    return setTable(path, text, getTrustKeyPath(key), table);
  }, config);
}

/** Lists the trust key of each hook in a hooks.json. */
function indexByKey(hooksPath: string, text: string | null): { key: string; isWatchbill: boolean }[] {
  // Codex resolves symlinks in CODEX_HOME, but not in its default path.
  const file = process.env.CODEX_HOME ? join(realpathSync(dirname(hooksPath)), basename(hooksPath)) : hooksPath;
  return Object.entries(JSON.parse(text?.trim() || '{}').hooks ?? {}).flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((group, groupIndex) =>
      (Array.isArray(group?.hooks) ? (group.hooks as object[]) : []).map((hook, index) => ({
        key: `${file}:${event.replace(/\B[A-Z]/g, '_$&').toLowerCase()}:${groupIndex}:${index}`,
        isWatchbill: isWatchbillHook(hook ?? {}),
      })),
    ),
  );
}

/** Whether each Watchbill hook has a trust record. The files do not show whether its hash is current. */
export function hasTrustRecords(path: string, config: string | null, hooksPath: string, hooks: string): boolean {
  return indexByKey(hooksPath, hooks).every(
    ({ key, isWatchbill }) => !isWatchbill || findTable(path, config, getTrustKeyPath(key)),
  );
}

/** Removes the trust records of Watchbill's hooks, and rekeys those of other hooks whose index changes as a result. */
export function removeTrust(
  path: string,
  config: string,
  hooks: { readonly path: string; readonly before: string; readonly after: string | null },
): string {
  const [before, after] = [indexByKey(hooks.path, hooks.before), indexByKey(hooks.path, hooks.after)];
  let text = config;
  for (const { key } of before.filter(({ isWatchbill }) => isWatchbill))
    text = setTable(path, text, getTrustKeyPath(key));
  for (const [index, { key }] of before.filter(({ isWatchbill }) => !isWatchbill).entries()) {
    const [newKey = key, table] = [after[index]?.key, findTable(path, text, getTrustKeyPath(key))];
    if (newKey !== key)
      text = setTable(path, setTable(path, text, getTrustKeyPath(key)), getTrustKeyPath(newKey), table);
  }
  return text;
}
