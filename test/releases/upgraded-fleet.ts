import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { createClient, migrate, type Wake } from '../../src/client.ts';
import { connect } from '../../src/http/index.ts';
import { query } from '../support/database.ts';
import { pollOptions, startFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';
import { readJsonFixture } from './directories.ts';
import { applyReplacements, copyBackup, invertReplacements } from './placeholders.ts';
import { scopeToProject, startServices } from './services.ts';

export type UpgradedFleet = Awaited<ReturnType<typeof startUpgradedFleet>>;
export type StateContext = ReturnType<UpgradedFleet['getStateContext']>;

export async function loadDump(databaseUrl: string, dump: string) {
  await query(databaseUrl, `drop schema if exists watchbill cascade; ${dump}`);
}

/** Loads `file` of the release in `directory`, upgrades it, and starts a server at the time the recording ended. */
export async function startUpgradedFleet(
  databaseUrl: string,
  directory: string,
  file: 'database.sql' | 'backup.jsonl.gz',
  options: Parameters<typeof startFleet>[1] = {},
) {
  const services = await startServices();
  const replacements = invertReplacements(services.placeholders);
  const readText = (name: string) => applyReplacements(readFileSync(join(directory, name), 'utf8'), replacements);
  if (file === 'database.sql') {
    await loadDump(databaseUrl, readText(file));
    await migrate({ databaseUrl });
  } else {
    const { cwd, run } = install({ DATABASE_URL: databaseUrl });
    await run('restore', copyBackup(join(directory, file), cwd, replacements));
  }
  const { nowMs, tokens, states, reads } = JSON.parse(readText('manifest.json'));
  const fleet = await startFleet(databaseUrl, { startAtMs: nowMs, github: services.github.settings, ...options });
  const { url } = await fleet.serve();
  // `serve` creates a token, which the recorded `tokens.list` does not have.
  const { tokens: allTokens } = await fleet.owner.tokens.list({ limit: 200 });
  await fleet.owner.tokens.revoke({ id: allTokens.find(({ name }) => name === 'test').id });
  const client = await createClient(fleet.options);
  onTestFinished(() => client.close());

  function getStateContext(project: string) {
    /** Calls over HTTP with the recorded token of the agent `PROJECT-SUFFIX`. */
    const getAgent = (suffix = 'a') => connect({ url, token: tokens[`${project}-${suffix}`] });
    /** Opens the agent's wake stream. The result waits for a wake that has a message which includes `text`. */
    async function listen(suffix = 'a') {
      const wakes: Wake[] = [];
      await client.listen(`${project}-${suffix}`, (wake) => wakes.push(wake));
      return async (text: string) => {
        const findWake = () => wakes.findLast(({ messages }) => messages.some((mail) => mail.text.includes(text)));
        await expect.poll(findWake, { ...pollOptions, interval: 10, message: `a wake with "${text}"` }).toBeDefined();
        return findWake();
      };
    }
    return {
      ...services,
      fleet,
      url,
      project,
      ids: states[project],
      owner: scopeToProject(fleet.owner, project),
      getAgent,
      getRelay: () => connect({ url, token: tokens[project] }).relay,
      listen,
      waitForWake: async (text: string, suffix = 'a') => (await listen(suffix))(text),
    };
  }
  return { ...services, fleet, reads, getStateContext };
}

export const listStateNames = (directory: string) => Object.keys(readJsonFixture(directory, 'manifest.json').states);
