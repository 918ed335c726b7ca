import { type Browser, chromium } from 'playwright-core';
import { findExecutables } from '../../src/cli/local/executables.ts';

export const pages = ['Overview', 'Rooms', 'Work', 'Agents', 'Chief', 'Topics', 'Figures'];

export function launchChromium(): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ?? findExecutables('chromium')[0];
  if (!executablePath) throw new Error('Put chromium on PATH, or its path in CHROMIUM.');
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      // Fail all DNS resolution, so that the browser can reach only loopback.
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
