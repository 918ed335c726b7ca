import type { Command } from 'commander';
import { escapeControlCharacters, formatCount } from '../common/text.ts';

export function register(program: Command): void {
  program
    .command('backup [file]')
    .description('Save all of Watchbill’s data to one file, whether it is running or not')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExample:\n  watchbill backup nightly.jsonl.gz')
    .action(async (fileArgument: string | undefined, options: { json?: boolean }) => {
      const [{ writeBackup }, settings] = await loadBackupModule();
      const file = fileArgument ?? `watchbill-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.jsonl.gz`;
      const rows = await writeBackup(settings, file);
      const text = `Saved ${formatCount(rows, 'row')} to ${file}. It holds your channels’ and bots’ secrets.`;
      console.log(escapeControlCharacters(options.json ? JSON.stringify({ file, rows }) : text));
    });

  program
    .command('restore <file>')
    .description('Load a backup, while Watchbill is stopped')
    .option('--replace', 'discard what the database holds now')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExample:\n  watchbill restore nightly.jsonl.gz')
    .action(async (file: string, options: { json?: boolean; replace?: boolean }) => {
      const [{ restoreBackup }, settings] = await loadBackupModule();
      const rows = await restoreBackup(settings, file, options.replace ?? false);
      const text = `Restored ${formatCount(rows, 'row')}. What was waiting goes on when Watchbill starts.`;
      console.log(escapeControlCharacters(options.json ? JSON.stringify({ file, rows }) : text));
    });
}

function loadBackupModule(): Promise<[typeof import('./local/backup.ts'), import('../settings/settings.ts').Settings]> {
  return Promise.all([
    import('./local/backup.ts'),
    import('../settings/settings.ts').then(({ loadSettings }) => loadSettings()),
  ]);
}
