import { join } from 'node:path';
import { expect, test } from 'vitest';
import { updateGrantLists } from '../../src/cli/grant-lists.ts';
import { getCommandGrant } from '../../src/relay/drivers/grants.ts';
import { listCheckCommands } from '../../src/relay/git/check.ts';
import { scratchDirectory } from './local/support.ts';

const previous = {
  run: 'claude',
  cwd: '/',
  allow: 'read',
  env: [],
  commands: ['npm test'],
  hosts: ['example.com'],
} as const;

test('--allow options add to the lists, --revoke options remove, and an empty value clears', () => {
  const [home, path] = [scratchDirectory(), scratchDirectory()];
  const options = {
    allowCommand: ['make', ' npm test'],
    allowHost: ['https://API.example.com/'],
    revokeHost: ['Example.com'],
    allowPath: [path, `${path}/:ro`],
  };
  expect(updateGrantLists(home, previous, options)).toEqual({
    commands: ['npm test', 'make'],
    hosts: ['api.example.com:443'],
    paths: [`${path}:ro`],
  });
  expect(updateGrantLists(home, previous, { allowCommand: ['', 'make'] }).commands).toEqual(['make']);
});

test.each([
  [() => ({ revokeCommand: ['npm tset'] }), 'has no --allow-command "npm tset". It has: npm test.'],
  [() => ({ allowHost: ['*'] }), '"*" is not a host'],
  [() => ({ allowHost: ['db:70000'] }), 'is not a host'],
  [() => ({ allowHost: ['https://example.com/only/this'] }), 'cannot be limited to the path'],
  [() => ({ allowHost: ['localhost'] }), 'by its port, such as localhost:5432'],
  [(home: string) => ({ allowPath: [join(home, 'missing')] }), 'needs a path that exists'],
  [(home: string) => ({ allowPath: [home] }), 'is in Watchbill’s home'],
])('invalid option %# is refused with its cause', (getOptions, message) => {
  const home = scratchDirectory();
  expect(() => updateGrantLists(home, previous, getOptions(home))).toThrow(message);
});

test.each([
  ['npm ci && npm test', 'read'],
  ['npm test', 'read'],
  ['npm test && git commit -m x', 'commit'],
  ['npm test --script-shell=./evil', null],
  ['npm ci --registry=http://other.test', null],
])('being told the check `npm ci && npm test` makes %j need %s', (line, grant) => {
  expect(getCommandGrant(line, { commands: [], exactCommands: listCheckCommands('npm ci && npm test') })).toBe(grant);
});

test('a granted command with a redirection permits exactly itself', () => {
  const granted = { commands: ['make test > out'] };
  expect(['make test > out', 'make test > out; rm x'].map((line) => getCommandGrant(line, granted))).toEqual([
    'read',
    null,
  ]);
});
