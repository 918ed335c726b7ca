import { globSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { isProjectPath } from '../../cli/local/executables.ts';
import { type FetchOptions, fetchProgram, findProgram } from '../../cli/local/program-cache.ts';
import type { Program } from '../../cli/local/programs.ts';
import { formatShellCommand } from '../../common/text.ts';

/** Both are undefined on macOS, which has Seatbelt built in. */
export interface SandboxPrograms {
  readonly bwrapPath?: string;
  readonly socatPath?: string;
}

/** `libraryPackages` are the Debian packages that it needs and that a minimal system lacks. */
function defineProgram(name: string, executable: string, libraryPackages: readonly string[] = []): Program {
  return {
    name,
    executable,
    cacheName: name,
    installedIn: ['/usr/bin'],
    condaPackage: name,
    downloadName: 'the system’s apt repositories',
    download: (prefix, signal) => unpackDebianPackages([name, ...libraryPackages], executable, prefix, signal),
    replacedBy: '--sandbox off for the agent',
  };
}

const bubblewrap = defineProgram('bubblewrap', 'bwrap');
const socat = defineProgram('socat', 'socat', ['libwrap0']);

/** Unlike an installation, this needs no root. */
async function unpackDebianPackages(
  names: readonly string[],
  executable: string,
  prefix: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  mkdirSync(join(prefix, 'bin'), { recursive: true });
  const run = execa({ cwd: prefix, cancelSignal: signal, stdin: 'ignore' });
  await run`apt-get download ${names}`;
  for (const file of globSync('*.deb', { cwd: prefix })) await run`dpkg-deb --extract ${file} .`;
  const libraryPath = globSync('{usr/,}lib/*-linux-*', { cwd: prefix }).map((path) => join(prefix, path));
  const environment = libraryPath.length > 0 ? ['/usr/bin/env', `LD_LIBRARY_PATH=${libraryPath.join(':')}`] : [];
  const command = formatShellCommand([...environment, join(prefix, 'usr', 'bin', executable)]);
  writeFileSync(join(prefix, 'bin', executable), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
}

/** Without this option, added in 0.8, a sandboxed process could create a user namespace and unmount a denial. */
async function canDisableUserNamespaces(bwrapPath: string): Promise<boolean> {
  return (await execa(bwrapPath, ['--help'], { reject: false })).stdout?.includes('--disable-userns') === true;
}

function findTrustedProgram(program: Program, cache: string): string[] {
  return findProgram(program, cache).filter((path) => !isProjectPath(path));
}

/** Finds the sandbox's programs, or fetches them into `options.cache`. */
export async function ensureSandboxPrograms(options: FetchOptions): Promise<SandboxPrograms> {
  if (process.platform !== 'linux') return {};
  const socatPath = findTrustedProgram(socat, options.cache)[0] ?? (await fetchProgram(socat, options));
  for (const bwrapPath of findTrustedProgram(bubblewrap, options.cache))
    if (await canDisableUserNamespaces(bwrapPath)) return { bwrapPath, socatPath };
  const bwrapPath = await fetchProgram(bubblewrap, options);
  if (await canDisableUserNamespaces(bwrapPath)) return { bwrapPath, socatPath };
  throw new Error(`${bwrapPath} is older than bubblewrap 0.8. Install a newer one so that \`bwrap\` is on PATH.`);
}
