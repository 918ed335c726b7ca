import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { DaemonOptions } from '../../../src/cli/local/daemon.ts';
import { fetchProgram, findProgram } from '../../../src/cli/local/program-cache.ts';
import type { Program } from '../../../src/cli/local/programs.ts';
import { scratchDirectory } from './support.ts';

// Without a conda client on PATH, a program comes from its own download.
beforeEach(() => void vi.stubEnv('PATH', '/bin'));
afterEach(() => void vi.unstubAllEnvs());

function setUp(): { program: Program; options: DaemonOptions; download: ReturnType<typeof vi.fn> } {
  const download = vi.fn(async (prefix: string) => {
    mkdirSync(join(prefix, 'bin'), { recursive: true });
    writeFileSync(join(prefix, 'bin', 'example'), '');
  });
  const program: Program = {
    name: 'Example',
    executable: 'example',
    cacheName: 'example',
    installedIn: [],
    condaPackage: 'example',
    downloadName: 'its makers',
    download,
    replacedBy: 'EXAMPLE_URL',
  };
  const cache = scratchDirectory();
  return { program, download, options: { directory: cache, cache, report: () => {} } };
}

test('two fetches at the same moment download once', async () => {
  const { program, options, download } = setUp();
  const [first, second] = await Promise.all([fetchProgram(program, options), fetchProgram(program, options)]);
  expect(download).toHaveBeenCalledOnce();
  expect(second).toBe(first);
  expect(findProgram(program, options.cache)).toEqual([first]);
});

test('the files of an interrupted fetch are never used', async () => {
  const { program, options } = setUp();
  const prefix = join(options.cache, 'example');
  await program.download(prefix, undefined);
  writeFileSync(join(prefix, 'partial'), '');
  expect(findProgram(program, options.cache)).toEqual([]);

  await fetchProgram(program, options);
  expect(existsSync(join(prefix, 'partial'))).toBe(false);
});

test('a failed fetch reports its cause and a remedy', async () => {
  const { program, options, download } = setUp();
  download.mockRejectedValue(new Error('offline'));
  await expect(fetchProgram(program, options)).rejects.toThrow(/set EXAMPLE_URL.*offline/s);
});
