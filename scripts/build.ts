import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { execa } from 'execa';
import { build as buildPage } from 'vite';
import { fingerprint, fingerprintFile } from './fingerprint.js';

// Taken first, so that a file saved during the build leaves it stale.
const inputs: string = fingerprint();

// tsc never deletes the output of a source file that has gone.
rmSync('dist', { recursive: true, force: true });
const tsc = await execa({ preferLocal: true, stdio: 'inherit', reject: false })`tsc`;
if (tsc.failed) process.exit(1);
chmodSync('dist/cli/main.js', 0o755);

// As one CommonJS file, the hook command never starts Node's module loader, which adds a quarter to Node's start.
await build({ entryPoints: ['dist/hook/main.js'], outfile: 'dist/hook/main.cjs', bundle: true, platform: 'node' });

await buildPage({ root: 'web', logLevel: 'error', build: { outDir: '../dist/web' } });

// Bundled now, so that no worker runs webpack as it starts.
const bundle = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  // Otherwise each new workflow loads these again. They keep no state between calls.
  preloadModules: ['@temporalio/common', '@temporalio/workflow'],
  logger: new DefaultLogger('WARN'),
});
writeFileSync('dist/workflow-bundle.js', bundle.code);
writeFileSync(fingerprintFile, inputs);
