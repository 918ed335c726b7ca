#!/usr/bin/env node
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import { escapeControlCharacters } from '../common/text.ts';
import { version } from '../common/version.ts';
import { applyProxyEnvironment } from '../settings/proxy.ts';
import { Command, InvalidArgumentError } from './commander.ts';

/** Maps command names to their module, so that a run imports only the one it needs. */
const commandModules: readonly (readonly [
  readonly string[],
  () => Promise<{ register(program: InstanceType<typeof Command>): void }>,
])[] = [
  [['up', 'down', 'logs'], () => import('./up.ts')],
  [['server', 'worker', 'migrate'], () => import('./fleet.ts')],
  [['backup', 'restore'], () => import('./backup.ts')],
  [['demo'], () => import('./demo.ts')],
  [['status'], () => import('./status.ts')],
  [['waits'], () => import('./waits.ts')],
  [['agent', 'stop'], () => import('./agent.ts')],
  [['connect', 'doctor'], () => import('./connect.ts')],
  [['room'], () => import('./room.ts')],
  [['say', 'send'], () => import('./say.ts')],
  [['why', 'figures'], () => import('./why.ts')],
  [['item'], () => import('./item.ts')],
  [['document', 'session', 'seat'], () => import('./work.ts')],
  [['inbox', 'answer', 'notify', 'recap'], () => import('./inbox.ts')],
  [['approve'], () => import('./approve.ts')],
  [['channel'], () => import('./channel.ts')],
  [['chief'], () => import('./chief.ts')],
  [['topics'], () => import('./topics.ts')],
  [['machine', 'launch', 'evidence'], () => import('./machine.ts')],
  [['relay'], () => import('./relay.ts')],
  [['report', 'mail'], () => import('./report.ts')],
  [['open'], () => import('./open.ts')],
  [['bridge'], () => import('./bridge.ts')],
  [['policy'], () => import('./policy.ts')],
  [['pause', 'resume', 'project', 'token'], () => import('./project.ts')],
];

function reportAsJson(code: string, message: string): void {
  if (process.argv.includes('--json'))
    console.log(escapeControlCharacters(JSON.stringify({ error: { code, message } })));
}

applyProxyEnvironment();

const program = new Command('watchbill')
  .configureOutput({
    outputError(text, write) {
      reportAsJson('invalid_input', text.replace(/^error: /, '').trim());
      write(escapeControlCharacters(text));
    },
  })
  .description('A durable control plane for teams of AI agents')
  .version(version)
  .showHelpAfterError('Add --help for its usage and an example.')
  .addHelpText('after', '\nExample:\n  watchbill say lobby "Why is the checkout query slow?"');

const matchingModules = commandModules.filter(([commands]) => commands.includes(process.argv[2] ?? ''));
for (const { register } of await Promise.all(
  (matchingModules.length > 0 ? matchingModules : commandModules).map(([, load]) => load()),
))
  register(program);

// `watchbill … | head` closes the pipe early, so EPIPE is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  const code =
    error instanceof WatchbillError ? error.code : error instanceof InvalidArgumentError ? 'invalid_input' : 'internal';
  const message = getErrorMessage(error);
  reportAsJson(code, message);
  console.error(escapeControlCharacters(`error: ${message} [${code}]`));
  process.exitCode = 1;
}
