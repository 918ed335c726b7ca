// `npm run record -- interfaces`: writes the public interfaces, and a copy of examples/.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { formatJson, writeFixture } from './directories.ts';
import {
  fetchMcpTools,
  fetchOpenApiDocument,
  fetchPolicyDefaults,
  readCliCommands,
  readPackageExports,
} from './interfaces.ts';

const startFleet = useFleet();

test('records the public interfaces and the examples', async () => {
  const fleet = await startFleet();
  const fixtures = [
    ['openapi.json', await fetchOpenApiDocument(fleet), 2],
    ['mcp-tools.json', await fetchMcpTools(fleet), 2],
    ['cli.json', await readCliCommands(), 1],
    ['exports.json', await readPackageExports(), 1],
    ['policy.json', await fetchPolicyDefaults(fleet), 1],
  ];
  for (const [file, value, depth] of fixtures) {
    expect(value, file).not.toEqual({});
    writeFixture(file, `${formatJson(value, depth)}\n`);
  }
  for (const file of readdirSync('examples'))
    writeFixture(join('examples', file), readFileSync(join('examples', file)));
});
