import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import { escapeControlCharacters } from '../common/text.ts';
import { type Connection, callOperation } from '../http/call.ts';
import { findConnection } from '../http/find-connection.ts';
import { nodeTransport } from '../http/node-transport.ts';
import { type Api, withOperations } from '../protocol/api.ts';
import { InvalidArgumentError } from './commander.ts';

export { fetchAllPages } from '../http/pages.ts';

/** A command's result: `json` is printed with `--json`, and `text` otherwise. */
export interface Output {
  readonly json: unknown;
  readonly text: string | readonly string[];
  readonly failed?: boolean;
}

export interface Definition<Args extends unknown[], Options> {
  readonly summary: string;
  readonly example: string;
  /** Commander's flags and help text, then optionally a parser for the value. */
  readonly options?: readonly (readonly [string, string, ((value: string, previous: never) => unknown)?])[];
  readonly isDefault?: boolean;
  run(api: Api, args: Args, options: Options & { json?: boolean }): Promise<Output>;
}

/** Adds a command that calls the server, with an example, `--json`, `--project` and escaped output. */
export function defineCommand<Args extends unknown[] = [], Options = object>(
  parent: Command,
  usage: string,
  definition: Definition<Args, Options>,
): void {
  const command = parent.command(usage, { isDefault: definition.isDefault === true }).description(definition.summary);
  for (const [flags, help, parse] of definition.options ?? []) {
    if (parse) command.option(flags, help, parse as (value: string, previous: unknown) => unknown);
    else command.option(flags, help);
  }
  command
    .allowExcessArguments(definition.isDefault === true)
    .option('-p, --project <name>', 'the project; by default WATCHBILL_PROJECT, or your own')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', `\nExample:\n  watchbill ${definition.example}`)
    .action(async () => {
      const [unexpectedArgument] = definition.isDefault ? command.args : [];
      if (unexpectedArgument !== undefined) {
        if (parent.args[0] === command.name())
          command.error(
            `error: ${parent.name()} ${command.name()} takes only options, and "${unexpectedArgument}" is not one.`,
          );
        const knownCommands = parent.commands.map((sibling) => sibling.name()).join(', ');
        command.error(`error: ${parent.name()} has no command "${unexpectedArgument}". It has: ${knownCommands}.`);
      }
      const options = command.opts();
      let connection: Connection | undefined;
      const api = withOperations({}, async (name, input) => {
        connection ??= findConnection({ project: options.project });
        return callOperation(connection, nodeTransport, name, input);
      });
      const { json, text, failed } = await definition.run(
        api,
        command.processedArgs as Args,
        options as Options & object,
      );
      printLines(options.json ? JSON.stringify(json) : text);
      if (failed) process.exitCode = 1;
    });
}

export function defineGroup(parent: Command, name: string, summary: string, example: string): Command {
  return parent.command(name).description(summary).addHelpText('after', `\nExample:\n  watchbill ${example}`);
}

export function printLines(text: Output['text']): void {
  const joined = [text].flat().join('\n');
  if (joined !== '') process.stdout.write(`${escapeControlCharacters(joined)}\n`);
}

export function printWarning(text: string): void {
  console.error(escapeControlCharacters(text));
}

export function parseNumber(value: string): number {
  if (value.trim() === '' || !Number.isFinite(Number(value))) throw new InvalidArgumentError('It must be a number.');
  return Number(value);
}

/** Parses an option that may be repeated or comma-separated. */
export function parseList(value: string, previous: string[] = []): string[] {
  return [...previous, ...value.split(',').map((item) => item.trim())].filter((item) => item !== '');
}

/** Parses an option whose values are lower-case words. */
export function parseChoice(value: string): string {
  return value.trim().toLowerCase();
}

/** Joins `words` with spaces. A single `-` reads standard input instead. */
export async function readTextArgument(words: readonly string[]): Promise<string> {
  if (words.join(' ') !== '-') return words.join(' ');
  return readText('-');
}

/** Reads the UTF-8 file at `path`, or standard input if `path` is `-`. */
export async function readText(path: string, { mayBeEmpty = false } = {}): Promise<string> {
  const throwInputError = (cause: string): never => {
    throw new WatchbillError('invalid_input', `${path === '-' ? 'Standard input' : path} ${cause}.`);
  };
  const reading = path === '-' ? process.stdin.toArray().then((chunks) => Buffer.concat(chunks)) : readFile(path);
  const bytes = await reading.catch((error: unknown) => throwInputError(`cannot be read (${getErrorMessage(error)})`));
  if (!isUtf8(bytes) || bytes.includes(0)) throwInputError('is not UTF-8 text. Save it as UTF-8');
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n').trimEnd();
  return text === '' && !mayBeEmpty ? throwInputError('is empty') : text;
}
