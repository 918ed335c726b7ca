import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { resolveOptions } from '../../src/runtime/options.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { scratchDirectory } from '../cli/local/support.ts';

function load(file: string | Buffer, environment = {}) {
  const directory = scratchDirectory();
  writeFileSync(join(directory, '.env'), file);
  return loadSettings(environment, directory);
}

test.each([
  'WATCHBILL_PORT=8000\nROUTING_ONE_OF_US=false\n',
  '\uFEFFWATCHBILL_PORT=8000\r\n\r\nROUTING_ONE_OF_US=False\r\n',
  '# mine\nexport WATCHBILL_PORT = "8000"\nrouting_one_of_us=OFF # for now',
  'OTHER= \nWATCHBILL_PORT=8000\nROUTING_ONE_OF_US=no',
  'My settings\rWATCHBILL_PORT=8000 \rROUTING_ONE_OF_US=0',
])('.env saved as %j reads the same', (file) => {
  expect(load(file)).toMatchObject({ port: 8000, oneOfUs: false });
});

test('the environment wins, unless its value is empty', () => {
  expect(
    load('WATCHBILL_PORT=1\nWATCHBILL_PROJECT=shop', { WATCHBILL_PORT: '2', WATCHBILL_PROJECT: '' }),
  ).toMatchObject({ port: 2, project: 'shop' });
});

test.each([
  ['WATCHBILL_PORT=80a', 'WATCHBILL_PORT must be a whole number'],
  ['ROUTING_ONE_OF_US=maybe', 'ROUTING_ONE_OF_US must be one of'],
  ['WATCHBILL_ROUTER_MODEL=haiku', 'anthropic:MODEL'],
  ['WATCHBILL_ROUTER_MODEL=anthropic:haiku', 'WATCHBILL_ANTHROPIC_API_KEY must be set'],
  ['A=1\nWATCHBILL_PORT: 8000', 'Line 2 of'],
  ['A="open\nWATCHBILL_PORT=8000\nB="b"', 'does not set WATCHBILL_PORT'],
  ['WATCHBILL_GITHUB_TOKEN=t\nWATCHBILL_GITHUB_API_URL=host', 'WATCHBILL_GITHUB_API_URL must be a URL'],
  [Buffer.from('\uFEFFWATCHBILL_PORT=1', 'utf16le'), 'Save it as UTF-8'],
])('%s is refused with its cause', (file, cause) => {
  expect(() => load(file)).toThrow(cause);
});

test('an exported DATABASE_URL is validated only when it is read, and the error omits its password', () => {
  const settings = load('WATCHBILL_PROJECT=shop', { DATABASE_URL: 'mysql://user:secret@host' });
  expect(settings.project).toBe('shop');
  expect(() => settings.databaseUrl).toThrow(/^(?!.*secret)DATABASE_URL must be a URL/);
});

const standardVariables = {
  DATABASE_URL: 'postgres://db.test/shop',
  TEMPORAL_ADDRESS: 'temporal.test:7233',
  TEMPORAL_API_KEY: 'temporal-key',
  GITHUB_TOKEN: 'github-token',
  GITHUB_API_URL: 'https://github.test/api/v3',
  OPENAI_API_KEY: 'openai-key',
  OPENAI_BASE_URL: 'https://model.test/v1',
  SLACK_BOT_TOKEN: 'slack-token',
};
const prefixedVariables = Object.fromEntries(
  Object.entries(standardVariables).map(([name, value]) => [`WATCHBILL_${name}`, value]),
);

function formatEnvFile(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}

test('loadSettings ignores standard names in .env, and lists them', () => {
  const settings = load(formatEnvFile(standardVariables));
  expect(settings).toEqual({ ...load(''), ignoredNames: expect.any(Array) });
  expect(settings.ignoredNames.toSorted()).toEqual(Object.keys(standardVariables).sort());
});

test.each([
  ['prefixed names in .env', formatEnvFile(prefixedVariables), {}],
  ['exported prefixed names', '', prefixedVariables],
  ['exported standard names', '', standardVariables],
])('loadSettings applies %s', (_, file, environment) => {
  const settings = load(file, {
    ...environment,
    WATCHBILL_CHIEF_MODEL: 'openai:small',
    WATCHBILL_TEMPORAL_UI_URL: 'http://ui.test',
  });
  expect(settings).toMatchObject({
    databaseUrl: 'postgres://db.test/shop',
    github: { token: 'github-token', apiUrl: 'https://github.test/api/v3' },
    chiefModel: { apiKey: 'openai-key', baseUrl: 'https://model.test/v1' },
    chatTokens: { SLACK_BOT_TOKEN: 'slack-token' },
    temporalUiUrl: 'http://ui.test',
  });
  expect(settings.temporal).toEqual({ TEMPORAL_ADDRESS: 'temporal.test:7233', TEMPORAL_API_KEY: 'temporal-key' });
});

test.each([
  ['WATCHBILL_DATABASE_URL=postgres://expected\nDATABASE_URL=postgres://other', {}],
  ['WATCHBILL_DATABASE_URL=postgres://other', { DATABASE_URL: 'postgres://expected' }],
  ['', { WATCHBILL_DATABASE_URL: 'postgres://expected', DATABASE_URL: 'postgres://other' }],
])('the environment overrides .env, and a prefixed name the standard one: %j, %j', (file, environment) => {
  expect(load(file, environment)).toMatchObject({ databaseUrl: 'postgres://expected', ignoredNames: [] });
});

test('a .env that selects a model supplies only that vendor’s unprefixed variables', () => {
  const settings = load(
    'WATCHBILL_ROUTER_MODEL=openai:small\nOPENAI_BASE_URL=http://model.test\nANTHROPIC_API_KEY=key',
  );
  expect(settings).toMatchObject({
    routerModel: { baseUrl: 'http://model.test' },
    ignoredNames: ['ANTHROPIC_API_KEY'],
  });
});

test('an exported model and key do not use the base URL of another application’s .env', () => {
  const environment = { WATCHBILL_ROUTER_MODEL: 'openai:small', OPENAI_API_KEY: 'key' };
  expect(load('OPENAI_BASE_URL=http://model.test', environment).routerModel).toMatchObject({ baseUrl: undefined });
});

test('a library host’s options reject a database or Temporal that only an ignored name selects', () => {
  const directory = scratchDirectory();
  writeFileSync(join(directory, '.env'), formatEnvFile(standardVariables));
  for (const name of Object.keys({ ...standardVariables, ...prefixedVariables })) vi.stubEnv(name, undefined);
  using _cwd = vi.spyOn(process, 'cwd').mockReturnValue(directory);

  expect(() => resolveOptions({})).toThrow(/ignores DATABASE_URL.*WATCHBILL_DATABASE_URL/);
  expect(() => resolveOptions({ databaseUrl: 'postgres://own' })).toThrow('WATCHBILL_TEMPORAL_ADDRESS');
  expect(resolveOptions({ databaseUrl: 'postgres://own', temporal: {} })).toMatchObject({ temporal: {} });
});
