import { describe, expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';
import { compareCli, compareMcpTools, compareNames, compareOpenApi } from './compatibility.ts';
import { listReleaseDirectories, readJsonFixture } from './directories.ts';
import { fetchMcpTools, fetchOpenApiDocument, readCliCommands, readPackageExports } from './interfaces.ts';

const startFleet = useFleet();

describe.each(listReleaseDirectories())('the interfaces in %s', (directory) => {
  test('the OpenAPI document has no breaking change', async () => {
    const document = await fetchOpenApiDocument(await startFleet());
    expect(compareOpenApi(readJsonFixture(directory, 'openapi.json'), document)).toEqual([]);
  });

  test('the MCP tools have no breaking change', async () => {
    const tools = await fetchMcpTools(await startFleet());
    expect(compareMcpTools(readJsonFixture(directory, 'mcp-tools.json'), tools)).toEqual([]);
  });

  test('the CLI has no breaking change, and the executable loads every command', async () => {
    const released = readJsonFixture(directory, 'cli.json');
    expect(compareCli(released, await readCliCommands())).toEqual([]);
    const helpText = await install().run('--help');
    const topLevelNames = Object.keys(released).flatMap((path) => path.split(' ')[1] ?? []);
    expect(topLevelNames.filter((name) => !helpText.includes(`\n  ${name} `))).toEqual([]);
  });

  test('the package has every export', async () => {
    expect(compareNames(readJsonFixture(directory, 'exports.json'), await readPackageExports())).toEqual([]);
  });

  test('policy.set accepts every key with its released default', async () => {
    const { owner } = await startFleet();
    const values = readJsonFixture(directory, 'policy.json');
    await owner.policy.set({ values });
    expect((await owner.policy.get()).values).toMatchObject(values);
  });
});
