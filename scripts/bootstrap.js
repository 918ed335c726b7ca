// Installs and builds whatever is missing or stale. Plain JavaScript, because it runs before anything is installed.
import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf, isBuilt } from './fingerprint.js';

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
// Without scripts, because `postprepare` is this file and would wait for its own lock. No dependency needs one.
const install = 'install --include=dev --ignore-scripts --no-save --no-audit --no-fund';

if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`Watchbill needs Node.js 26 or newer, and this is ${process.versions.node}.`);
  process.exit(1);
}

if (!isInstalled() || !isBuilt()) {
  const turn = await takeTurn();
  if (!isInstalled()) await npm('Installing dependencies.', install);
  if (!isBuilt()) await npm('Building.', 'run --silent build');
  turn.close();
}

function isInstalled() {
  const packagesOf = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {});
  const installed = packagesOf('node_modules/.package-lock.json');
  return Object.entries(packagesOf('package-lock.json')).every(
    ([path, wanted]) => path === '' || wanted.optional || installed[path]?.version === wanted.version,
  );
}

/** Keeps two commands from building one clone at once. The lock is a UDP port, since a port ends with its process. */
async function takeTurn() {
  const port = 20_000 + (Number.parseInt(digestOf([process.cwd()]).slice(0, 6), 16) % 5_000);
  for (let attempt = 0; ; attempt++) {
    const socket = createSocket('udp4');
    try {
      await once(socket.bind(port, '127.0.0.1'), 'listening');
      return socket;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
      if (attempt === 0) console.error(`Waiting for another build of this clone, which holds UDP port ${port}.`);
      socket.close();
      await sleep(250);
    }
  }
}

async function npm(announcement, command) {
  console.error(announcement);
  // Its output goes to stderr, which leaves stdout to --json. In a group of its own, all of it can be stopped at once.
  const child = spawn('npm', command.split(' '), { stdio: ['ignore', 2, 2], detached: true });
  const forward = (signal) => process.kill(-child.pid, signal);
  for (const signal of stopSignals) process.on(signal, forward);
  const [code] = await once(child, 'exit');
  for (const signal of stopSignals) process.off(signal, forward);
  if (code !== 0) process.exit(code ?? 1);
}
