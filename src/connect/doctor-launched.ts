import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { findExecutables } from '../cli/local/executables.ts';
import { WatchbillError } from '../common/errors.ts';
import { fetchAllPages } from '../http/pages.ts';
import type { Api } from '../protocol/api.ts';
import { isLaunched } from '../protocol/surfaces.ts';
import { readCommand, readCommands } from '../relay/commands.ts';
import { getTrustPath, readMachineTrust } from '../relay/machine-trust.ts';
import type { Settings } from '../settings/settings.ts';
import { type Check, runCheck } from './doctor.ts';

/** Returns the program that `run` names, or undefined if that depends on shell evaluation. */
function getProgram(run: string): string | undefined {
  const [, kind = '', shellCommand] = /^\s*(\w+)\s*(?::\s*(.*))?$/s.exec(run) ?? [];
  if (shellCommand === undefined) return kind.toLowerCase();
  if (/[;&|(`\n]/.test(shellCommand)) return undefined;
  const [, , quoted, bare] =
    /^(?:\w+=[^\s'"]*\s+|exec\s+)*(?:(['"])([^'"$]+)\1|([^\s'"$\\=]+))(?:\s|$)/.exec(shellCommand) ?? [];
  return quoted ?? bare?.replace(/^~(?=\/)/, homedir);
}

function verifyProgram(home: string, agent: string): string {
  const { run, cwd } = readCommand(home, agent);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`The working directory ${cwd} does not exist.`);
  const program = getProgram(run);
  if (program === undefined) return 'its working directory exists; its shell command was not run';
  const executablePath = (program.includes('/') ? [resolve(cwd, program)] : findExecutables(program)).find(
    (file) => (statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o111,
  );
  if (executablePath) return executablePath;
  throw new Error(`${program} is ${program.includes('/') ? 'missing or not executable' : 'not on PATH'}.`);
}

/** Checks the program of each agent that has a command on this machine. */
export function checkPrograms(home: string): Promise<Check[]> {
  const directory = join(home, 'agents');
  const files = existsSync(directory) ? readdirSync(directory).filter((file) => file.endsWith('.json')) : [];
  return Promise.all(
    files.map((file) => {
      const agent = basename(file, '.json');
      const remedy = `Restore it, or change it with \`watchbill agent set ${agent} --run … --cwd …\`.`;
      return runCheck(agent, 'program', remedy, () => verifyProgram(home, agent));
    }),
  );
}

/** Checks that the sandbox starts if an agent of this machine needs it, and names each agent that has none. */
export async function checkSandbox({ home, cache }: Pick<Settings, 'home' | 'cache'>): Promise<Check[]> {
  const commands = [...readCommands(home)];
  const checks = commands
    .filter(([, { sandbox }]) => sandbox === 'off')
    .map(
      ([subject]): Check => ({
        subject,
        link: 'sandbox',
        ok: true,
        detail: 'OFF, by its --sandbox option',
        remedy: null,
      }),
    );
  if (checks.length < commands.length) {
    const { verifySandbox } = await import('../relay/sandbox/probe.ts');
    const verify = async (): Promise<string> =>
      (await verifySandbox({ cache, report: console.error })).programs.bwrapPath ?? 'Seatbelt';
    checks.unshift(await runCheck('This machine', 'sandbox', '', verify));
  }
  const verifyTrust = (): string => readMachineTrust(home, { isLocal: false }) && getTrustPath(home);
  if (existsSync(getTrustPath(home))) checks.push(await runCheck('This machine', 'trust', '', verifyTrust));
  return checks;
}

/** Checks that some machine's relay would accept each launched agent's wake. Requires an owner token. */
export async function checkRelays(api: Api): Promise<Check[]> {
  const checks: Check[] = [];
  try {
    for (const { name } of (await fetchAllPages(api.agents.list, (page) => page.agents)).filter(isLaunched)) {
      const { obstacle } = await api.launches.preview({ agent: name });
      const remedy = `On its machine, start \`watchbill up\` or \`watchbill relay\`, and give it a command with \`watchbill relay set ${name} --run …\`.`;
      checks.push(
        await runCheck(name, 'relay', remedy, () => {
          if (obstacle?.reason === 'unreachable') throw new Error('No running relay has a command for it.');
          return obstacle ? `connected, but ${obstacle.text}` : 'connected';
        }),
      );
    }
  } catch (error) {
    if (!(error instanceof WatchbillError && error.code === 'forbidden')) throw error;
  }
  return checks;
}
