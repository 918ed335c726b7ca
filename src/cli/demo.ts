import type { Command } from 'commander';
import { escapeControlCharacters } from '../common/text.ts';

export function register(program: Command): void {
  program
    .command('demo')
    .description('Watch nine scripted agents on a scratch Watchbill, with no key. It checks all that it tells')
    .option('--keep', 'stay up afterwards, with a dashboard and agents to talk to')
    .option('--json', 'print the checks as JSON instead of the story')
    .addHelpText('after', '\nExample:\n  watchbill demo --keep')
    .action(runDemo);
}

async function runDemo({ keep = false, json = false }: { keep?: boolean; json?: boolean }): Promise<void> {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  // Not `once`: under npm, SIGINT arrives from both the terminal and npm, and an unhandled second one kills the process.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  // Replace the handler that exits on EPIPE, because the temporary directory must be removed first.
  process.stdout.removeAllListeners('error').on('error', stop);

  const [{ runDemo }, { printLines, printWarning }] = await Promise.all([
    import('./demo/demo.ts'),
    import('./command.ts'),
  ]);
  await runDemo({
    keep,
    signal: stopping.signal,
    isPaced: !json && process.stdout.isTTY === true,
    write: json ? () => {} : (line) => console.log(escapeControlCharacters(line)),
    warn: printWarning,
    onResult(result) {
      if (json) printLines(JSON.stringify(result));
      if (result.error) printWarning(`error: ${result.error.message} [${result.error.code}]`);
      if (!result.ok) process.exitCode = result.error ? 1 : 130;
    },
  });
}
