// What `--allow push` adds: the remotes, and a way to sign in to them that reveals no key and no other host's password.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { formatShellCommand } from '../../common/text.ts';
import type { Variables } from '../../settings/settings.ts';
import type { Checkout } from '../git/checkout.ts';
import { runGitPlumbing } from '../git/run-git.ts';
import { parseUrlHost } from './hosts.ts';

export interface PushAccess {
  readonly hosts: readonly string[];
  readonly readablePaths: readonly string[];
  /** The remotes that are directories of this machine. */
  readonly localRemotes: readonly string[];
  readonly gitSettings: readonly (readonly [key: string, value: string])[];
  readonly env: Readonly<Record<string, string>>;
}

export const noPushAccess: PushAccess = { hosts: [], readablePaths: [], localRemotes: [], gitSettings: [], env: {} };

/** Asks the owner's credential helpers, which cannot run in the sandbox. Returns their `username` and `password` lines. */
async function fillCredential(cwd: string, url: string): Promise<string[]> {
  const output = await runGitPlumbing(cwd, ['credential', 'fill'], { input: `url=${url}\n\n` }).catch(() => '');
  return output.split('\n').filter((line) => /^(username|password)=/.test(line));
}

export async function getPushAccess({ remoteUrls, topLevel }: Checkout, sourceEnv: Variables): Promise<PushAccess> {
  const hosts = remoteUrls.flatMap(parseUrlHost);
  const isOnGitHub = hosts.some((host) => host.startsWith('github.com:'));
  // An empty value clears the list of helpers.
  const gitSettings: [string, string][] = [['credential.helper', '']];
  const env: Record<string, string> = {};
  const urls = [...remoteUrls.filter((url) => /^https?:/.test(url)), ...(isOnGitHub ? ['https://github.com'] : [])];
  for (const url of urls) {
    const lines = await fillCredential(topLevel, url);
    const password = lines.find((line) => line.startsWith('password='))?.slice('password='.length);
    if (password === undefined) continue;
    const { origin, hostname } = new URL(url);
    const variable = `WATCHBILL_GIT_PASSWORD_${gitSettings.length}`;
    env[variable] = password;
    const usernameLine = formatShellCommand(lines.filter((line) => line.startsWith('username=')));
    gitSettings.push([`credential.${origin}.helper`, `!printf '%s\\n' ${usernameLine} "password=$${variable}"; :`]);
    if (hostname === 'github.com' && !sourceEnv.GH_TOKEN) env.GH_TOKEN = password;
  }
  const localRemotes = remoteUrls
    .filter((url) => parseUrlHost(url).length === 0)
    .map((url) => resolve(topLevel, url.replace(/^file:\/\//, '')));
  const userPaths = ['.ssh/known_hosts', '.ssh/config', ...(isOnGitHub ? ['.config/gh'] : [])];
  return {
    hosts: [...hosts, ...(isOnGitHub ? ['github.com:443', 'api.github.com:443'] : [])],
    readablePaths: [
      ...userPaths.map((path) => join(homedir(), path)),
      ...localRemotes,
      sourceEnv.SSH_AUTH_SOCK || [],
    ].flat(),
    localRemotes,
    gitSettings,
    env,
  };
}
