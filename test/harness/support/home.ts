import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import { programDirectory } from './programs.ts';

export interface ScratchHome {
  /** Contains the home directory, the temporary directory and the repositories. */
  readonly root: string;
  readonly home: string;
  /** A complete environment, for execa with `extendEnv: false`. The pinned programs come first on its PATH. */
  readonly env: Record<string, string>;
  /** Creates a git repository with one commit on `main`, and returns its path. */
  repository(name?: string): Promise<string>;
  git(cwd: string, ...args: string[]): Promise<string>;
  remove(): void;
}

/** A user who is signed in to both harnesses, with dummy keys. `subscription` puts Claude Code on a plan. */
export function createScratchHome(model: { url: string }, { subscription = false } = {}): ScratchHome {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'wb-')));
  const [home, temporary] = [join(root, 'home'), join(root, 'tmp')];
  for (const directory of [join(home, '.codex'), temporary]) mkdirSync(directory, { recursive: true });
  writeFileSync(join(home, '.codex', 'config.toml'), stringify(buildCodexConfig(model.url)));
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.invalid\n');

  const env = {
    PATH: [programDirectory, dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(delimiter),
    HOME: home,
    TMPDIR: temporary,
    CLAUDE_CODE_TMPDIR: temporary,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    // Traffic that the variables below do not disable is proxied to the mock, which records it in `blockedHosts`.
    HTTP_PROXY: model.url,
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1,localhost',
    ANTHROPIC_BASE_URL: model.url,
    [subscription ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: 'dummy',
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_ERROR_REPORTING: '1',
    SCRIPTED_API_KEY: 'dummy',
  };
  const git = async (cwd: string, ...args: string[]): Promise<string> =>
    (await execa('git', args, { cwd, env, extendEnv: false })).stdout;

  return {
    root,
    home,
    env,
    git,
    async repository(name = 'project') {
      const path = join(root, name);
      await git(root, 'init', '--initial-branch=main', path);
      await git(path, 'commit', '--allow-empty', '--message=Begin');
      return path;
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
  };
}

function buildCodexConfig(url: string): object {
  return {
    model_provider: 'scripted',
    check_for_update_on_startup: false,
    model_providers: {
      scripted: {
        name: 'Scripted',
        base_url: `${url}/v1`,
        wire_api: 'responses',
        env_key: 'SCRIPTED_API_KEY',
        request_max_retries: 0,
        stream_max_retries: 0,
      },
    },
    analytics: { enabled: false },
    feedback: { enabled: false },
    features: { plugins: false, apps: false, daemon_auto_start: false },
  };
}
