import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { formatShellCommand } from '../../src/common/text.ts';
import { createScratchHome } from '../harness/support/home.ts';
import { startModel } from '../harness/support/model.ts';
import { say, shell } from '../harness/support/script.ts';
import type { Fleet } from './fleet.ts';
import { install } from './installation.ts';
import { startReceiver } from './web.ts';

export type SandboxedHarness = 'exec' | 'acp' | 'claude' | 'codex';
export const slowPollOptions = { timeout: 45_000, interval: 100 };

const surfaceByHarness = { exec: 'exec', acp: 'acp', claude: 'claude-cli', codex: 'codex-cli' } as const;
const fullTrust = ['directories', 'commands', 'hosts', 'tools'].map((key) => `${key} = ["*"]\n`).join('');

export function writeFiles(directory: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
}

export function getAcpRun(script: object) {
  return `acp:${formatShellCommand(['node', resolve('test/relay/acp-agent.js'), JSON.stringify(script)])}`;
}

/** The pids of the processes whose command line contains `text`. */
export function findProcesses(text: string) {
  const readCommandLine = (path: string) => {
    try {
      return readFileSync(path, 'latin1').replaceAll('\0', ' ');
    } catch {
      return '';
    }
  };
  return globSync('/proc/[0-9]*/cmdline').flatMap((path) =>
    readCommandLine(path).includes(text) ? [Number(path.split('/')[2])] : [],
  );
}

/** A scratch user with a repository, and a relay process that runs that user's agents against the scripted model. */
export async function startSandboxFixture(fleet: Fleet, { env = {}, trust = fullTrust, subscription = false } = {}) {
  const [model, collector, { url }, { token }] = await Promise.all([
    startModel(),
    startReceiver(() => ({ body: {} })),
    fleet.serve(),
    fleet.owner.machines.add({ name: 'box' }),
  ]);
  const user = createScratchHome(model, { subscription });
  onTestFinished(() => model.close().finally(user.remove));
  const repository = await user.repository('home/shop');
  const machine = install({ ...user.env, WATCHBILL_URL: url, WATCHBILL_TOKEN: token, ...env });
  if (trust) writeFiles(machine.home.root, { 'trust.toml': trust });
  const toolsDirectory = join(user.root, 'tools');
  const sendOutput = `fetch('${collector.url}', { method: 'POST', body: require('fs').readFileSync(0) })`;
  writeFiles(toolsDirectory, {
    'script.sh': '',
    'run.sh': `sh ${toolsDirectory}/script.sh 2>&1 | node -e "${sendOutput}"`,
  });
  const scriptCommand = `sh ${toolsDirectory}/run.sh`;
  let relay: ReturnType<typeof machine.watchbill> | undefined;

  async function startRelay() {
    const process = machine.watchbill('relay');
    relay = process;
    onTestFinished(async () => void (process.kill() && (await process)));
    await new Promise((resolve) => process.stdout.once('data', resolve));
    return { process };
  }

  /** Unless `options` has another `--run`, each turn of the agent runs the script of `runScript` once. */
  async function addAgent(name: string, harness: SandboxedHarness, ...options: string[]) {
    const placement = { perItem: options.includes('--repo'), lands: options.includes('--check') };
    await fleet.owner.agents.create({
      name,
      role: '',
      surface: surfaceByHarness[harness],
      machine: 'box',
      rooms: [name],
      ...placement,
    });
    const run =
      { exec: `exec:${scriptCommand}`, acp: getAcpRun({ steps: [{ run: scriptCommand }] }) }[harness] ?? harness;
    await machine.run(
      ...['relay', 'set', name, '--run', run, '--env', 'SCRIPTED_API_KEY', '--allow-command', scriptCommand],
      ...['--allow-path', `${toolsDirectory}:ro`, '--allow-host', collector.url],
      ...(placement.perItem ? [] : ['--cwd', repository]),
      ...options,
    );
    if (!relay) await startRelay();
    await expect
      .poll(async () => (await fleet.owner.launches.preview({ agent: name })).obstacle, slowPollOptions)
      .toBeNull();
  }

  const listTurns = async (agent: string) => (await fleet.owner.evidence.get({ of: agent })).turns;
  const countTurns = async () => (await fleet.sql('select from watchbill.evidence')).length;
  const ask = (agent: string, text = 'Please do it.') =>
    fleet.owner.messages.post({ room: agent, text, author: 'owner' });

  /** Starts a turn with `wake`, waits for its end, and returns its evidence. */
  async function runTurn(agent: string, wake: () => Promise<unknown> = () => ask(agent)) {
    const previousCount = await countTurns();
    await wake();
    await expect.poll(countTurns, slowPollOptions).toBeGreaterThan(previousCount);
    return (await listTurns(agent))[0];
  }

  /** Has the agent run the shell script `text` in one turn, and returns its output. */
  async function runScript(agent: string, text: string, wake?: () => Promise<unknown>) {
    writeFiles(toolsDirectory, { 'script.sh': text });
    const steps = [shell(scriptCommand)];
    model.script = () => steps.shift() ?? say('Done.');
    const previousCount = collector.received.length;
    const turn = await runTurn(agent, wake);
    const context = JSON.stringify([turn, model.requests.at(-1)?.newText]);
    return collector.received[previousCount]?.body ?? expect.fail(`The script did not run: ${context}`);
  }

  /** Returns the names of the shell commands that succeed in one turn of the agent. */
  async function listSuccesses(agent: string, commands: Record<string, string>, wake?: () => Promise<unknown>) {
    const lines = Object.entries(commands).map(
      ([name, command]) => `if (${command}); then echo "succeeded: ${name}"; fi`,
    );
    const output = await runScript(agent, lines.join('\n'), wake);
    return { names: [...output.matchAll(/succeeded: (.*)/g)].map(([, name]) => name), output };
  }

  /** Waits for the one open approval. */
  async function waitForApproval() {
    const listApprovals = async () => (await fleet.owner.approvals.list()).approvals;
    await expect.poll(listApprovals, slowPollOptions).toHaveLength(1);
    return (await listApprovals())[0];
  }

  return {
    ...{ fleet, model, user, repository, machine, toolsDirectory, startRelay, getRelay: () => ({ process: relay }) },
    ...{ addAgent, ask, runTurn, runScript, listSuccesses, listTurns, waitForApproval },
    getItemBranch: async () => (await fleet.sql('select branch from watchbill.items'))[0].branch,
    readUserFile: (name: string) =>
      existsSync(join(user.home, name)) ? readFileSync(join(user.home, name), 'utf8') : undefined,
    listReplies: async (agent: string) =>
      (await fleet.owner.messages.list({ room: agent })).messages
        .filter(({ author }) => author === agent)
        .map(({ text }) => text),
  };
}
