import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createProject } from './project.ts';

const { project, inProject } = createProject();

beforeAll(async () => {
  const { stdout } = await execa`npm pack --json --pack-destination ${project}`;
  const [{ filename }] = Object.values(JSON.parse(stdout));
  await inProject`npm install --ignore-scripts --no-audit --no-fund ./${filename}`;
});
afterAll(() => rmSync(project, { recursive: true, force: true }), 120_000);

test('the tarball contains the build, dashboard, docs and examples, and no source', () => {
  const installed = join(project, 'node_modules/watchbill');
  const entries = readdirSync(installed).filter((name) => name !== 'node_modules');
  expect(entries.sort()).toEqual([
    'CHANGELOG.md',
    'CONTRIBUTING.md',
    'LICENSE',
    'README.md',
    'SECURITY.md',
    'dist',
    'docs',
    'examples',
    'package.json',
  ]);
  expect(readdirSync(join(installed, 'dist'), { recursive: true })).toEqual(
    expect.arrayContaining(['workflow-bundle.js', 'hook/main.cjs', 'web/index.html']),
  );
});

test('the package declares no script that npm treats as an install script', () => {
  const { scripts } = JSON.parse(readFileSync(join(project, 'node_modules/watchbill/package.json'), 'utf8'));
  expect(['preinstall', 'install', 'postinstall', 'prepare'].filter((name) => name in scripts)).toEqual([]);
});

test('every imported package, including dynamic imports, is a declared dependency', async () => {
  const installed = join(project, 'node_modules/watchbill');
  const shipped = readdirSync(join(installed, 'dist'), { recursive: true, encoding: 'utf8' });
  const { metafile } = await build({
    absWorkingDir: installed,
    entryPoints: shipped.filter((path) => /^(?!web\/|workflow-bundle).*\.js$/.test(path)).map((path) => `dist/${path}`),
    outdir: 'unwritten',
    write: false,
    metafile: true,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: ['*'],
  });
  const imported = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports.filter(({ external, path }) => external && !/^(node:|\.|<)/.test(path)))
    .map(({ path }) => path.match(/^(@[^/]+\/)?[^/]+/)?.[0] ?? path);
  const { dependencies } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  expect(imported).toContain('pg');
  expect(imported.filter((name) => !(name in dependencies))).toEqual([]);
});

test.each([
  ['client', 'createClient'],
  ['worker', 'startWorker'],
  ['http', 'connect'],
])('watchbill/%s can be imported', async (entry, name) => {
  const script = `console.log(typeof (await import('watchbill/${entry}')).${name})`;
  expect((await inProject`node --input-type=module --eval ${script}`).stdout).toBe('function');
});

test.each([
  ['nodenext', 'nodenext'],
  ['preserve', 'bundler'],
])('a strict consumer compiles with module %s and skipLibCheck off', async (module, moduleResolution) => {
  const compilerOptions = { module, moduleResolution, target: 'es2023', lib: ['es2023'], types: ['node'] };
  const checks = { strict: true, skipLibCheck: false, noEmit: true };
  const config = { compilerOptions: { ...compilerOptions, ...checks }, files: ['consumer.ts'] };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify(config));
  copyFileSync('test/package/consumer.ts', join(project, 'consumer.ts'));
  const { exitCode, stdout } = await inProject({ reject: false })`${resolve('node_modules/.bin/tsc')}`;
  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: '' });
});

test('`npx watchbill demo --json` reports success', async () => {
  const { stdout } = await inProject`npx --no watchbill demo --json`;
  expect(JSON.parse(stdout)).toMatchObject({ ok: true });
});
