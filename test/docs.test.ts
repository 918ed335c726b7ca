import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { loadProgram } from '../scripts/cli-page.ts';
import { referencePages } from '../scripts/reference-pages.ts';
import { install } from './support/installation.ts';

test.each(Object.keys(referencePages))('%s is what `npm run docs` writes', async (path) => {
  expect(readFileSync(path, 'utf8'), `${path} is stale. Run \`npm run docs\``).toBe(await referencePages[path]());
});

test('the reference has the commands that the built CLI has', async () => {
  const [, listing] = (await install().run('--help')).split(/^(?:Commands|Example):$/m);
  const documented = (await loadProgram()).commands.map((command) => command.name());
  expect(listing.match(/(?<=^ {2})[\w-]+/gm)?.sort()).toEqual([...documented, 'help'].sort());
});

test('every command has an example and --json', async () => {
  const below = (command: Command): Command[] => command.commands.flatMap((one) => [one, ...below(one)]);
  for (const command of below(await loadProgram())) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(/Example:\n {2}.*watchbill /);
    if (command.commands.length === 0) expect(help).toContain('--json');
  }
});
