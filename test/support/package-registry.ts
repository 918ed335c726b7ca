import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { scratchDirectory } from '../cli/local/support.ts';
import { writeFiles } from './sandbox.ts';

/** Serves one package, `cents`. `projectFiles` is an npm project whose test needs it. */
export async function startPackageRegistry() {
  const directory = scratchDirectory();
  writeFiles(directory, { 'package/package.json': '{"name":"cents","version":"1.0.0"}', 'package/index.js': '' });
  await execa('tar', ['czf', 'cents.tgz', 'package'], { cwd: directory });
  const tarball = readFileSync(join(directory, 'cents.tgz'));
  const requestedPaths: string[] = [];
  const server = createServer((request, response) => {
    requestedPaths.push(request.url ?? '');
    response.end(tarball);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

  const manifest = {
    name: 'shop',
    scripts: { test: 'node -e "require(\'cents\')"' },
    dependencies: { cents: '1.0.0' },
  };
  const entry = {
    version: '1.0.0',
    resolved: `${url}cents.tgz`,
    integrity: `sha512-${hash('sha512', tarball, 'base64')}`,
  };
  const lockfile = { name: 'shop', lockfileVersion: 3, packages: { '': manifest, 'node_modules/cents': entry } };
  return {
    requestedPaths,
    npmrc: `registry=${url}\naudit=false\nupdate-notifier=false\n`,
    projectFiles: {
      'package.json': JSON.stringify(manifest),
      'package-lock.json': JSON.stringify(lockfile),
      '.gitignore': 'node_modules\n',
    },
  };
}
