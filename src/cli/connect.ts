import type { Command } from 'commander';
import { getHarnessConfigPaths, harnessNames } from '../connect/config-paths.ts';
import { connectHarness, disconnectHarness } from '../connect/connect.ts';
import { type Check, checkConnection, isConnected, runCheck } from '../connect/doctor.ts';
import { checkPrograms, checkRelays, checkSandbox } from '../connect/doctor-launched.ts';
import type { Harness } from '../hook/event.ts';
import { findConnection } from '../http/find-connection.ts';
import type { Api } from '../protocol/api.ts';
import { harnesses } from '../protocol/hook.ts';
import { loadSettings } from '../settings/settings.ts';
import { defineChatCommand } from './bridge.ts';
import { defineCommand, defineGroup } from './command.ts';
import { formatTable } from './format.ts';

function defineHarness(parent: Command, harness: Harness): void {
  const title = harnessNames[harness];
  defineCommand<[], { as?: string; undo?: boolean }>(parent, harness, {
    summary: `Give the ${title} sessions that you start Watchbill’s hooks and tools`,
    example: `connect ${harness} --as ada`,
    options: [
      ['--as <name>', `the agent that they belong to; by default USER-${harness}`],
      ['--undo', 'take Watchbill out of your settings again'],
    ],
    async run(api, _, { as, undo }) {
      const configPaths = getHarnessConfigPaths(harness, loadSettings().home);
      const json = await (undo
        ? disconnectHarness(api, configPaths)
        : connectHarness(api, () => findConnection({}), configPaths, as));
      const { agent, changed, todo } = json;
      const undone = agent ? `Disconnected ${title}. The agent ${agent} remains.` : `${title} is not connected.`;
      const headline = undo ? undone : `New ${title} sessions join as ${agent}. Check it with: watchbill doctor`;
      return { json, text: [headline, ...changed.map((path) => `Changed ${path}`), ...todo] };
    },
  });
}

async function checkAll(api: Api): Promise<Check[]> {
  const { home } = loadSettings();
  const connections: Check[] = [];
  for (const configPaths of harnesses.map((harness) => getHarnessConfigPaths(harness, home)).filter(isConnected))
    connections.push(...(await checkConnection(configPaths)));

  const launched = [...(await checkPrograms(home)), ...(await checkSandbox(loadSettings()))];
  const server = await runCheck('Watchbill', 'server', 'Run `watchbill up`.', async () => {
    launched.push(...(await checkRelays(api)));
    return findConnection({}).url;
  });
  // A connected harness has its own credentials, so it needs no server check with this shell's token.
  const isNeeded = connections.length === 0 || launched.length > 0;
  return [...(isNeeded ? [server] : []), ...launched, ...connections];
}

export function register(program: Command): void {
  const parent = defineGroup(program, 'connect', 'Connect the tools that you already use', 'connect claude');
  for (const harness of harnesses) defineHarness(parent, harness);
  for (const platform of ['telegram', 'slack', 'discord'] as const) defineChatCommand(parent, platform);

  defineCommand(program, 'doctor', {
    summary: 'Prove each link between the server and its coding agents',
    example: 'doctor',
    async run(api) {
      const checks = await checkAll(api);
      const failed = checks.filter(({ ok }) => !ok);
      const rows = checks.map(({ subject, link, ok, detail }) => [subject, link, ok ? `ok: ${detail}` : 'FAILED']);
      const remedies = failed.map(({ subject, link, detail, remedy }) => `${subject}, ${link}: ${detail} ${remedy}`);
      const hint =
        checks.length === 1 && failed.length === 0 ? ['No harness is connected. Try: watchbill connect claude'] : [];
      const advice = [...remedies, ...hint];
      const text = [formatTable(['OF', 'LINK', 'RESULT'], rows), advice.length > 0 ? ['', ...advice] : []].flat();
      return { json: { ok: failed.length === 0, checks }, text, failed: failed.length > 0 };
    },
  });
}
