// Reads the current public interfaces, for record-interfaces.ts to save and interfaces.test.ts to compare.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Command } from 'commander';
import { loadProgram } from '../../scripts/cli-page.ts';
import type { Fleet } from '../support/fleet.ts';
import { addMachine } from '../support/machine.ts';
import type { CliCommands } from './compatibility.ts';

export async function fetchOpenApiDocument(fleet: Fleet) {
  return (await fetch(`${(await fleet.serve()).url}/openapi.json`)).json();
}

/** Returns input schemas by tool name, for an agent's own token and for the token of a launched turn. */
export async function fetchMcpTools(fleet: Fleet) {
  const { url } = await fleet.serve();
  async function listTools(token: string) {
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
    const { tools } = await client.listTools().finally(() => client.close());
    return Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema]));
  }
  const launchedAgent = await (await addMachine(fleet)).agent('launched');
  await fleet.owner.messages.send({ to: 'launched', text: 'Start.' });
  return {
    agent: await listTools((await fleet.agent('custom')).token),
    launchedTurn: await listTools((await launchedAgent.begin()).token),
  };
}

export async function readCliCommands(): Promise<CliCommands> {
  const commands: CliCommands = {};
  function addCommand(command: Command, path: string) {
    const options = command.options.flatMap((option) => {
      const value = option.required ? 'required' : option.optional ? 'optional' : 'none';
      return [option.long, option.short].filter(Boolean).map((flag) => [flag, { value, mandatory: option.mandatory }]);
    });
    commands[path] = {
      arguments: command.registeredArguments.map(({ required, variadic }) => ({ required, variadic })),
      options: Object.fromEntries(options),
    };
    for (const child of command.commands)
      for (const name of [child.name(), ...child.aliases()]) addCommand(child, `${path} ${name}`);
  }
  addCommand(await loadProgram(), 'watchbill');
  return commands;
}

function listDeclaredNames(declarationFile: string) {
  const text = readFileSync(declarationFile, 'utf8');
  const declarations = text.matchAll(/^export (?:declare )?(?:interface|type|class|function|const) (\w+)/gm);
  const specifiers = [...text.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, list]) => list.split(','));
  const names = [
    ...[...declarations].map(([, name]) => name),
    ...specifiers.map((text) => text.trim().split(' ').at(-1)),
  ];
  return [...new Set(names.filter(Boolean))].sort();
}

/** Returns the built package's executables, and the runtime and declared names of each entry point. */
export async function readPackageExports() {
  const { bin, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  const names: Record<string, string[]> = { bin: Object.keys(bin) };
  for (const [entryPoint, files] of Object.entries<{ types: string; default: string }>(exports)) {
    names[`${entryPoint} values`] = Object.keys(await import(resolve(files.default))).sort();
    names[`${entryPoint} declarations`] = listDeclaredNames(files.types);
  }
  return names;
}

export async function fetchPolicyDefaults(fleet: Fleet) {
  return Object.fromEntries((await fleet.owner.policy.get()).keys.map((entry) => [entry.key, entry.default]));
}
