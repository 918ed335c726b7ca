import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import { formatCount } from '../common/text.ts';
import { resolveEndpoint } from '../hook/endpoint.ts';
import { eventsOf } from '../protocol/hook.ts';
import { hasTrustRecords, listCodexHooks } from './codex-trust.ts';
import { type HarnessConfigPaths, harnessNames } from './config-paths.ts';
import { trustInstructions } from './connect.ts';
import { type Enrollment, readStoredJson, verifyToken } from './enrollment.ts';
import { getMcpCommand } from './mcp-command.ts';
import { readSettings, type SettingsEntry } from './settings-file.ts';
import { fetchToolset } from './toolset.ts';

export interface Check {
  readonly subject: string;
  readonly link: string;
  readonly ok: boolean;
  readonly detail: string;
  readonly remedy: string | null;
}

const checkTimeoutMs = 15_000;

/** `verify` returns a detail string or throws. The last sentence of a WatchbillError's message replaces `remedy`. */
export async function runCheck(
  subject: string,
  link: string,
  remedy: string,
  verify: () => string | Promise<string>,
): Promise<Check> {
  try {
    return { subject, link, ok: true, detail: await verify(), remedy: null };
  } catch (error) {
    const [, cause, errorRemedy] = (error instanceof WatchbillError && /^(.*\.) ([A-Z].*)$/s.exec(error.message)) || [];
    return { subject, link, ok: false, detail: cause ?? getErrorMessage(error), remedy: errorRemedy ?? remedy };
  }
}

/** Whether the harness has a connection file or Watchbill's hooks. */
export function isConnected(config: HarnessConfigPaths): boolean {
  if (existsSync(config.connectionFile)) return true;
  try {
    return config.hooks.isInstalledIn(readSettings(config.hooks.path));
  } catch {
    return false;
  }
}

function verifyEntry({ path, label, isInstalledIn }: SettingsEntry): string {
  if (isInstalledIn(readSettings(path))) return path;
  throw new Error(`${path} lacks Watchbill’s ${label}, or names another installation.`);
}

function verifyEnabled({ hooks }: HarnessConfigPaths): string {
  if (JSON.parse(readSettings(hooks.path)?.trim() || '{}').disableAllHooks !== true) return 'hooks are on';
  throw new Error(`disableAllHooks is set in ${hooks.path}.`);
}

async function verifyTrust({ configDirectory: directory, command, hooks, mcp }: HarnessConfigPaths): Promise<string> {
  const hookList = await listCodexHooks(directory, command);
  if (hookList === undefined) {
    if (hasTrustRecords(mcp.path, readSettings(mcp.path), hooks.path, readSettings(hooks.path) ?? ''))
      return 'recorded, though no codex on PATH could confirm it';
    throw new Error('The hooks have not been trusted, so Codex skips them.');
  }
  const activeCount = hookList.filter(({ enabled, trustStatus }) => enabled && trustStatus === 'trusted').length;
  const expectedCount = eventsOf.codex.length;
  if (activeCount >= expectedCount) return `Codex runs all ${expectedCount} hooks`;
  throw new Error(
    `Codex skips ${expectedCount - activeCount} of the ${expectedCount} hooks: they are not trusted, or are turned off.`,
  );
}

/** Unsets WATCHBILL_SESSION, in case `doctor` itself runs in a launched session. */
const harnessExecOptions = { env: { WATCHBILL_SESSION: undefined }, timeout: checkTimeoutMs, reject: false } as const;

async function verifyHook({ command }: HarnessConfigPaths): Promise<string> {
  // SessionEnd for an unknown session reaches the database and modifies nothing.
  const event = { hook_event_name: 'SessionEnd', session_id: randomUUID(), watchbill_doctor: true };
  const { stdout, durationMs } = await execa(command, {
    ...harnessExecOptions,
    shell: true,
    input: JSON.stringify(event),
  });
  if (stdout === '200') return `answered in ${Math.round(durationMs)} ms`;
  throw new Error(stdout ? `The server answered it with HTTP ${stdout}.` : `No answer came in time to: ${command}`);
}

async function verifyTools({ connectionFile }: HarnessConfigPaths): Promise<string> {
  // Query the server directly, since the bridge would mask a failure with its cached list.
  const { tools } = await fetchToolset(connectionFile, checkTimeoutMs);
  const { command, args } = getMcpCommand(connectionFile);
  const bridge = execa(command, args, harnessExecOptions);
  bridge.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })}\n`);
  let toolCount = 0;
  for await (const line of bridge) {
    toolCount = JSON.parse(line).result?.tools.length ?? 0;
    bridge.stdin.end();
  }
  if (toolCount > 0 && toolCount === tools.length) return formatCount(toolCount, 'tool');
  throw new Error(`${args[0]} listed ${toolCount} of the server’s ${formatCount(tools.length, 'tool')}.`);
}

/** Checks each link between a connected harness and the server, skipping checks that depend on a failed one. */
export async function checkConnection(config: HarnessConfigPaths): Promise<Check[]> {
  const reconnectRemedy = `Run \`watchbill connect ${config.harness}\`.`;
  const checks: Check[] = [];
  const recordCheck = async (
    link: string,
    remedy: string,
    verify: () => string | Promise<string>,
  ): Promise<boolean> => {
    checks.push(await runCheck(harnessNames[config.harness], link, remedy, verify));
    return checks.at(-1)?.ok === true;
  };

  if (await recordCheck('hook settings', reconnectRemedy, () => verifyEntry(config.hooks))) {
    if (config.harness === 'claude')
      await recordCheck('hooks enabled', 'Remove that setting.', () => verifyEnabled(config));
    else await recordCheck('hook trust', trustInstructions, () => verifyTrust(config));
  }
  await recordCheck('MCP settings', reconnectRemedy, () => verifyEntry(config.mcp));

  const enrollment = readStoredJson<Enrollment>(config.connectionFile);
  const tokenError = await verifyToken(config).catch((error: unknown) => error);
  const isTokenRejected =
    tokenError instanceof WatchbillError && ['unauthenticated', 'forbidden'].includes(tokenError.code);
  const isAuthenticated =
    (!enrollment ||
      (await recordCheck('server', 'Run `watchbill up`.', () =>
        tokenError && !isTokenRejected ? Promise.reject(tokenError) : resolveEndpoint(config.connectionFile).url,
      ))) &&
    (await recordCheck('token', reconnectRemedy, () => {
      if (!enrollment) throw new Error(`${config.connectionFile} is missing or damaged.`);
      if (isTokenRejected) throw new Error(`The server refuses the token of ${enrollment.agent}.`);
      return `acts as ${enrollment.agent}`;
    }));
  if (isAuthenticated) {
    const remedy = 'See `watchbill logs`, and check that the server is of this version.';
    await recordCheck('hook command', remedy, () => verifyHook(config));
    await recordCheck('MCP tools', remedy, () => verifyTools(config));
  }
  return checks;
}
