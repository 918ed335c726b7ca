import type { Command } from 'commander';
import type { Api } from '../protocol/api.ts';
import { formatMachineLines } from '../protocol/machine-lines.ts';
import { defineCommand, defineGroup, parseChoice, parseNumber, readTextArgument } from './command.ts';
import { formatAge, formatTable } from './format.ts';
import { waitingDescriptions } from './say.ts';

type Surface = Parameters<Api['machines']['setSurface']>[0]['surface'];

function parseSurface(input: string): Surface {
  return parseChoice(input).replace(/^(claude|codex)$/, '$1-cli') as Surface;
}

function registerMachine(program: Command): void {
  const machine = defineGroup(
    program,
    'machine',
    'See capacity and plan limits, add and remove machines, and disable surfaces',
    'machine add buildbox',
  );

  defineCommand(machine, 'list', {
    summary: 'List the machines, with their lanes, surfaces and plans',
    example: 'machine list',
    isDefault: true,
    async run(api) {
      const json = await api.machines.list();
      return {
        json,
        text:
          json.machines.length > 0
            ? json.machines.flatMap((machine) => formatMachineLines(machine))
            : 'No machines yet. Try: watchbill machine add buildbox',
      };
    },
  });

  defineCommand<[string]>(machine, 'add <name>', {
    summary: 'Register a machine and print the token for its relay',
    example: 'machine add buildbox',
    async run(api, [name]) {
      const json = await api.machines.add({ name });
      return {
        json,
        text: [
          `Added ${json.name}. Run \`watchbill relay\` there, with WATCHBILL_URL and this token, which is shown only now:`,
          `WATCHBILL_TOKEN=${json.token}`,
        ],
      };
    },
  });

  defineCommand<[string]>(machine, 'remove <name>', {
    summary: 'Remove a machine that has no agents, and revoke its tokens',
    example: 'machine remove buildbox',
    async run(api, [name]) {
      const json = await api.machines.remove({ name });
      return { json, text: `Removed ${json.name}. Its tokens no longer work.` };
    },
  });

  defineCommand<[string, string], { reason?: string }>(machine, 'disable <machine> <surface>', {
    summary: 'Launch and resume nothing on one surface of a machine',
    example: 'machine disable buildbox codex --reason "logged out"',
    options: [['--reason <text>', 'shown wherever it holds something up']],
    async run(api, [name, surface], { reason = 'no reason given' }) {
      return {
        json: await api.machines.setSurface({ machine: name, surface: parseSurface(surface), disabledFor: reason }),
        text: 'Disabled. Turns that are running go on.',
      };
    },
  });

  defineCommand<[string, string]>(machine, 'enable <machine> <surface>', {
    summary: 'Use a surface again, and forget that its plan was spent or low',
    example: 'machine enable buildbox codex',
    async run(api, [name, surface]) {
      return {
        json: await api.machines.setSurface({ machine: name, surface: parseSurface(surface), disabledFor: null }),
        text: 'Enabled.',
      };
    },
  });
}

function registerLaunch(program: Command): void {
  const example = 'launch start coder "Read the README and say what is unclear."';
  const launch = defineGroup(program, 'launch', 'Start a new session of an agent, and follow launches', example);

  defineCommand(launch, 'list', {
    summary: 'List the last fifty launches',
    example: 'launch list',
    isDefault: true,
    async run(api) {
      const { launches } = await api.launches.list({ limit: 50 });
      const rows = launches
        .toReversed()
        .map(({ id, at, agent, machine, state, reason }) => [id, formatAge(at), agent, machine, state, reason]);
      return {
        json: { launches },
        text: formatTable(
          ['LAUNCH', 'BEGAN', 'AGENT', 'MACHINE', 'STATE', 'REASON'],
          rows,
          'Nothing has been launched.',
        ),
      };
    },
  });

  defineCommand<[string, string[]]>(launch, 'start <agent> <text...>', {
    summary: 'Launch a new session with these words',
    example,
    async run(api, [agent, words]) {
      const json = await api.launches.create({ agent, text: await readTextArgument(words) });
      return {
        json,
        text: json.waiting
          ? `${json.session} is queued: ${waitingDescriptions[json.waiting]}.`
          : `Launching ${json.session}.`,
      };
    },
  });

  defineCommand<[string]>(launch, 'preview <agent>', {
    summary: 'Say whether a launch would go ahead now',
    example: 'launch preview coder',
    async run(api, [agent]) {
      const json = await api.launches.preview({ agent });
      return { json, text: json.obstacle ? `It would queue: ${json.obstacle.text}.` : 'It would go ahead.' };
    },
  });

  defineCommand<[string]>(launch, 'cancel <id>', {
    summary: 'Give up a launch that has not succeeded',
    example: 'launch cancel lch_mxf3k2a91q7zr4c0b',
    run: async (api, [id]) => ({ json: await api.launches.cancel({ id }), text: `Cancelled ${id}.` }),
  });
}

export function register(program: Command): void {
  registerMachine(program);
  registerLaunch(program);

  defineCommand<[string], { last?: number }>(program, 'evidence <agent-or-session>', {
    summary: 'Show how the last turns ended, with their exit codes and last lines',
    example: 'evidence coder',
    options: [['-n, --last <count>', 'how many turns; 3 by default', parseNumber]],
    async run(api, [of], { last }) {
      const json = await api.evidence.get({ of, limit: last });
      const text = json.turns
        .toReversed()
        .flatMap(({ session, endedAt, ending, exitCode, lines }) => [
          `${session}, ${formatAge(endedAt)}: ${ending}, ${exitCode === null ? 'with no exit code' : `with code ${exitCode}`}`,
          ...lines.map((line) => `    ${line.replaceAll('\n', ' ')}`),
        ]);
      return { json, text: text.length > 0 ? text : `No launched turn of ${of} has ended.` };
    },
  });
}
