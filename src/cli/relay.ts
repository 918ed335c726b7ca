import { once } from 'node:events';
import type { Command } from 'commander';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import { removeCommand, saveCommand, saveMachineFile } from '../relay/commands.ts';
import { loadSettings } from '../settings/settings.ts';
import { defineCommand, defineGroup, printLines, printWarning } from './command.ts';
import { describeAccess, parseCommand, type RunOptions, requireSandbox, runOptions } from './run-options.ts';

async function runRelay({ json }: { json?: boolean }): Promise<void> {
  const { url, token, home, cache, lanes } = loadSettings();
  if (url === undefined || token === undefined) {
    throw new WatchbillError(
      'invalid_setting',
      'Set WATCHBILL_URL, and WATCHBILL_TOKEN to the token from `watchbill machine add`.',
    );
  }
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
  const stopped = once(stopping.signal, 'abort');
  const { Relay } = await import('../relay/relay.ts');
  const relay = await Relay.start({
    connection: { url, token },
    home,
    cache,
    lanes,
    warn: (error, message) => printWarning(`${message}: ${getErrorMessage(error)}`),
  });
  saveMachineFile(home, { name: relay.machine });
  printLines(
    json
      ? JSON.stringify({ machine: relay.machine, pid: process.pid })
      : `The relay of ${relay.machine} is connected to ${url}.`,
  );
  await stopped;
  await relay.stop();
}

export function register(program: Command): void {
  const relay = defineGroup(program, 'relay', 'Run agents on this machine for a server elsewhere', 'relay');
  relay
    .command('start', { isDefault: true })
    .description('Run the relay, with WATCHBILL_URL and a machine’s WATCHBILL_TOKEN')
    .option('--json', 'print its machine as JSON')
    .addHelpText('after', '\nExample:\n  watchbill relay')
    .action(runRelay);

  defineCommand<[string], RunOptions>(relay, 'set <agent>', {
    summary: 'Say how this machine runs an agent that the owner has placed on it; needs no token',
    example: 'relay set coder --run claude --cwd ~/shop --allow edit',
    options: runOptions,
    async run(_, [agent], options) {
      const { home } = loadSettings();
      const json = parseCommand(home, agent, options, false);
      if (!json) throw new WatchbillError('invalid_input', 'Nothing to set. Add --run, such as --run claude.');
      await requireSandbox(json);
      saveCommand(home, agent, json);
      return { json, text: `This machine runs ${agent} with ${json.run} in ${json.cwd}. ${describeAccess(json)}` };
    },
  });

  defineCommand<[string]>(relay, 'unset <agent>', {
    summary: 'Stop running an agent on this machine',
    example: 'relay unset coder',
    async run(_, [agent]) {
      removeCommand(loadSettings().home, agent);
      return { json: {}, text: `This machine has no command for ${agent}.` };
    },
  });
}
