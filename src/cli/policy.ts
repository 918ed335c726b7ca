import type { Command } from 'commander';
import type { Api } from '../protocol/api.ts';
import { defineCommand, defineGroup, type Output } from './command.ts';
import { formatTable } from './format.ts';

async function changePolicy(api: Api, key: string, value: unknown): Promise<Output> {
  const json = await api.policy.set({ values: { [key]: value } });
  const changed = Object.entries(json.values).filter(([name]) => name.toLowerCase() === key.toLowerCase());
  return { json, text: changed.map(([name, newValue]) => `${name} is now ${newValue}.`) };
}

function parseValue(input: string): unknown {
  if (/^(true|false)$/i.test(input)) return input.toLowerCase() === 'true';
  return input.trim() !== '' && Number.isFinite(Number(input)) ? Number(input) : input;
}

export function register(program: Command): void {
  const example = 'policy set routing.leaseSeconds 30';
  const policy = defineGroup(program, 'policy', 'Show and change a project’s deadlines and budgets', example);

  defineCommand(policy, 'list', {
    summary: 'Show every key with its value and meaning',
    example: 'policy',
    isDefault: true,
    async run(api) {
      const json = await api.policy.get();
      const rows = json.keys.map(({ key, default: defaultValue, meaning }) => {
        const value = json.values[key];
        return [key, value === defaultValue ? String(value) : `${value} (default ${defaultValue})`, meaning];
      });
      return { json, text: formatTable(['KEY', 'VALUE', 'MEANING'], rows) };
    },
  });

  defineCommand<[string, string]>(policy, 'set <key> <value>', {
    summary: 'Change one key',
    example,
    run: (api, [key, value]) => changePolicy(api, key, parseValue(value)),
  });

  defineCommand<[string]>(policy, 'reset <key>', {
    summary: 'Return one key to its default',
    example: 'policy reset routing.leaseSeconds',
    run: (api, [key]) => changePolicy(api, key, null),
  });
}
