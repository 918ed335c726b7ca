import type { Command } from 'commander';
import type { Home } from './local/home.ts';
import type { UpListener } from './local/up.ts';

// `--help` loads this file too, so each action imports what it needs only when it runs.

const logLineCount = 200;

export function register(program: Command): void {
  program
    .command('up')
    .description('Start Watchbill, with a private PostgreSQL and Temporal unless you name your own')
    .option('-d, --detach', 'run in the background, and return once it is ready')
    .option('--json', 'print where everything is as JSON')
    .addHelpText('after', '\nExample:\n  watchbill up --detach')
    .action(runUp);

  program
    .command('down')
    .description('Stop Watchbill and its private servers, keeping the data')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExample:\n  watchbill down')
    .action(runDown);

  program
    .command('logs')
    .description(`Show the last ${logLineCount} lines of the log`)
    .option('-f, --follow', 'go on to show new lines as they are written')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', '\nExample:\n  watchbill logs -f')
    .action(runLogs);
}

async function runUp(options: { detach?: boolean; json?: boolean }): Promise<void> {
  const { formatSummary } = await import('./local/summary.ts');
  const stopHint = options.detach ? 'Stop it with `npx watchbill down`.' : 'Stop it with Ctrl-C.';
  const listener: UpListener = {
    show: (text) => console.error(text),
    ready: (summary) => console.log(options.json ? JSON.stringify(summary) : formatSummary(summary, stopHint)),
  };
  if (options.detach) {
    const { startDetached } = await import('./local/detach.ts');
    return startDetached(listener);
  }

  const [{ startLocalStack }, { loadSettings }] = await Promise.all([
    import('./local/up.ts'),
    import('../settings/settings.ts'),
  ]);
  try {
    await startLocalStack(loadSettings(), listener);
  } finally {
    // An interrupted start or stop can leave open connections that keep the process alive.
    setTimeout(() => process.exit(), 100).unref();
  }
}

async function runDown(options: { json?: boolean }): Promise<void> {
  const [{ stopServer }, home] = await Promise.all([import('./local/down.ts'), getCurrentHome()]);
  const stopped = await stopServer(home);
  if (options.json) console.log(JSON.stringify({ stopped, home: home.root }));
  else console.log(stopped ? `Stopped Watchbill in ${home.root}.` : `Watchbill is not running in ${home.root}.`);
}

async function runLogs(options: { follow?: boolean; json?: boolean }): Promise<void> {
  const [{ readLogFile }, { formatLogLine }, { escapeControlCharacters }, home] = await Promise.all([
    import('./local/log-file.ts'),
    import('./local/log-format.ts'),
    import('../common/text.ts'),
    getCurrentHome(),
  ]);
  const format = options.json ? escapeControlCharacters : formatLogLine;
  for await (const line of readLogFile(home.logFile, { lines: logLineCount, follow: options.follow })) {
    console.log(format(line));
  }
}

async function getCurrentHome(): Promise<Home> {
  const [{ getHomePaths }, { loadSettings }] = await Promise.all([
    import('./local/home.ts'),
    import('../settings/settings.ts'),
  ]);
  return getHomePaths(loadSettings().home);
}
