import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchDirectory } from '../cli/local/support.ts';
import { install } from '../support/installation.ts';

/** Creates a user whose home points to the fleet's server, as if `up` had started it. PATH is empty by default. */
export async function createLocalUser(fleet, variables: Record<string, string> = {}) {
  const { url, token } = await fleet.serve();
  const env = { HOME: scratchDirectory(), PATH: scratchDirectory(), USER: 'sam', ...variables };
  const cli = install(env);
  mkdirSync(cli.home.root);
  writeFileSync(cli.home.tokenFile, token);
  const serveAt = (address = url) => writeFileSync(cli.home.upFile, JSON.stringify({ url: address }));
  serveAt();
  const path = (file: string) => join(env.HOME, file);
  const connections = join(cli.home.root, 'connections');
  return {
    ...cli,
    url,
    token,
    path,
    serveAt,
    stopServer: () => rmSync(cli.home.upFile, { force: true }),
    read: (file: string) => (existsSync(path(file)) ? readFileSync(path(file), 'utf8') : null),
    write(file: string, text: string | Buffer) {
      mkdirSync(dirname(path(file)), { recursive: true });
      writeFileSync(path(file), text);
    },
    connectionFile: () => join(connections, readdirSync(connections).sort()[0] ?? 'none'),
    /** Returns the detail and remedy of each failed `doctor` check, by link. */
    async getFailedChecks() {
      const { exitCode, stdout } = await cli.watchbill('doctor', '--json');
      const failed = JSON.parse(stdout).checks.filter(({ ok }) => !ok);
      if (exitCode !== Number(failed.length > 0)) throw new Error(`doctor exited with ${exitCode}: ${stdout}`);
      return Object.fromEntries(failed.map(({ link, detail, remedy }) => [link, `${detail} ${remedy}`]));
    },
  };
}
