import { readdirSync } from 'node:fs';
import { Command, Help } from 'commander';
import { code, table } from './markdown.ts';

const folder = new URL('../src/cli/', import.meta.url);
const commonOptions = ['--json', '--project'];

/** Every command, from each file that registers some. `main.ts` is left out, since loading it runs the CLI. */
export async function loadProgram(): Promise<Command> {
  const program = new Command('watchbill');
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.ts') && name !== 'main.ts')) {
    const loaded: { register?(program: Command): void } = await import(new URL(file, folder).href);
    loaded.register?.(program);
  }
  return program;
}

function rowsOf(command: Command, path: string): string[][] {
  if (command.commands.length > 0) return command.commands.flatMap((one) => rowsOf(one, `${path}${command.name()} `));
  const usage = new Help().subcommandTerm(command).replace(' [options]', '');
  const options = command.options.flatMap(({ long }) => (long && !commonOptions.includes(long) ? code(long) : []));
  return [[code(`${path}${usage}`), command.description(), options.join(' ')]];
}

export async function cliPage(): Promise<string> {
  const commands = (await loadProgram()).commands.toSorted((a, b) => a.name().localeCompare(b.name(), 'en'));
  return `# Commands

<!-- Written by \`npm run docs\` from src/cli/. -->

\`watchbill COMMAND --help\` explains a command's options and gives an example. Each takes \`--json\`, and exits with a code
other than 0 if it fails. Those that call the server also take \`--project\`.

${table(
  ['Command', 'Does', 'Options'],
  commands.flatMap((command) => rowsOf(command, '')),
)}
`;
}
