import { spawn } from 'node:child_process';
import type { Command } from 'commander';
import { findConnection } from '../http/find-connection.ts';
import { defineCommand } from './command.ts';

export function register(program: Command): void {
  defineCommand(program, 'open', {
    summary: 'Print a one-time link to the dashboard, and in a terminal open it',
    example: 'open',
    async run(api, _, { json }) {
      const url = `${findConnection({}).url.replace(/\/+$/, '')}${(await api.tokens.signIn()).path}`;
      if (process.stdout.isTTY && !json) {
        // Ignore a spawn error: the URL is printed anyway.
        spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [url], { stdio: 'ignore', detached: true })
          .on('error', () => undefined)
          .unref();
      }
      return { json: { url }, text: url };
    },
  });
}
