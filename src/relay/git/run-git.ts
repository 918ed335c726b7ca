import { AsyncLocalStorage } from 'node:async_hooks';
import { delimiter } from 'node:path';
import { execa } from 'execa';
import { listTrustedDirectories } from '../../cli/local/executables.ts';

type Command = readonly [string, ...string[]];

/** Returns `command`, wrapped in a sandbox if `cwd` holds an agent's files. */
export type GitConfiner = (command: Command, cwd: string) => Promise<Command>;

// An agent could have written the hooks, and signing would block on a passphrase prompt.
const unattendedSettings = [
  'core.hooksPath=/dev/null',
  'commit.gpgSign=false',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'gc.auto=0',
  'maintenance.auto=false',
];
const unattendedEnv = {
  PATH: listTrustedDirectories().join(delimiter),
  GIT_TERMINAL_PROMPT: '0',
  LC_ALL: 'C',
  GIT_COMMITTER_NAME: 'Watchbill',
  GIT_COMMITTER_EMAIL: 'watchbill@localhost',
  GIT_AUTHOR_NAME: 'Watchbill',
  GIT_AUTHOR_EMAIL: 'watchbill@localhost',
};
const timeoutMs = 600_000;

const currentConfiner = new AsyncLocalStorage<GitConfiner | undefined>();

/** A filter, a merge driver or a nested repository's configuration lets git run an agent's code, so `task`'s is confined. */
export function runWithGitConfiner<Result>(confiner: GitConfiner | undefined, task: () => Result): Result {
  return currentConfiner.run(confiner, task);
}

async function buildCommand(cwd: string, args: readonly string[]): Promise<Command> {
  const command: Command = ['git', ...unattendedSettings.flatMap((setting) => ['-c', setting]), ...args];
  return (await currentConfiner.getStore()?.(command, cwd)) ?? command;
}

/** Runs git with `args` as they are. A failure sets `ok` to false instead of throwing. */
export async function tryGit(cwd: string, ...args: string[]): Promise<{ ok: boolean; output: string }> {
  const [file, ...fileArgs] = await buildCommand(cwd, args);
  const options = { cwd, env: unattendedEnv, reject: false, stdin: 'ignore', timeout: timeoutMs } as const;
  const { failed, stdout, stderr, originalMessage, exitCode } = await execa(file, fileArgs, options);
  const failure = [stdout, stderr].join('\n').trim() || originalMessage || `git exited with ${exitCode}`;
  return { ok: !failed, output: failed ? failure : stdout };
}

export async function runGit(cwd: string, ...args: string[]): Promise<string> {
  const { ok, output } = await tryGit(cwd, ...args);
  if (!ok) throw new Error(`git ${args[0]} failed in ${cwd}: ${output}`);
  return output;
}

/** Runs git with its input and output as latin1 strings, which preserve any bytes. */
export async function runGitPlumbing(
  cwd: string,
  args: readonly string[],
  { input = '', env }: { input?: string; env?: Readonly<Record<string, string>> } = {},
): Promise<string> {
  const [file, ...fileArgs] = await buildCommand(cwd, args);
  const { failed, stdout, stderr, originalMessage } = await execa(file, fileArgs, {
    cwd,
    env: { ...unattendedEnv, ...env },
    input: Buffer.from(input, 'latin1'),
    encoding: 'latin1',
    stripFinalNewline: false,
    reject: false,
    timeout: timeoutMs,
  });
  if (failed) throw new Error(`git ${args[0]} failed in ${cwd}: ${stderr?.trim() || originalMessage}`);
  return stdout;
}
