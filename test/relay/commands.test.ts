import { expect, test } from 'vitest';
import { findCommandMismatch, saveCommand } from '../../src/relay/commands.ts';
import { scratchDirectory } from '../cli/local/support.ts';

test.each([
  [{}, undefined],
  [{ surface: 'codex-cli' }, '--run'],
  [{ perItem: false, lands: false }, '--repo'],
  [{ lands: false }, '--check'],
])(
  'findCommandMismatch for a command with --repo and --check, and an agent with %j, returns %s',
  (agentFields, option) => {
    const home = scratchDirectory();
    saveCommand(home, 'a', {
      run: 'claude',
      cwd: home,
      repo: home,
      check: 'true',
      allow: 'edit',
      commands: [],
      env: [],
    });
    expect(
      findCommandMismatch(home, { name: 'a', surface: 'claude-cli', perItem: true, lands: true, ...agentFields }),
    ).toBe(option);
  },
);
