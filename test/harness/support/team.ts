import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { connect } from '../../../src/http/index.ts';
import { install, summaryOf } from '../../support/installation.ts';
import { createScratchHome } from './home.ts';
import { startModel } from './model.ts';
import type { Harness, Script } from './script.ts';

/** Runs `watchbill up` with dummy credentials for both harnesses, and creates a repository. */
export async function startTeam(script: Script, variables: Record<string, string> = {}) {
  const model = await startModel(script);
  const user = createScratchHome(model);
  onTestFinished(() => model.close().finally(user.remove));
  const installation = install({ ...user.env, ...variables });
  const repository = await user.repository();

  async function up() {
    const process = installation.watchbill('up', '--json');
    const { url, pid } = await summaryOf(process);
    return { process, pid, owner: connect({ url, token: readFileSync(installation.home.tokenFile, 'utf8') }) };
  }
  const add = (name: string, harness: Harness, ...overrides: string[]) =>
    installation.run(
      'agent',
      'add',
      name,
      '--run',
      harness,
      '--cwd',
      repository,
      '--env',
      'SCRIPTED_API_KEY',
      ...overrides,
    );
  return { ...installation, ...(await up()), up, add, model, user, repository };
}
