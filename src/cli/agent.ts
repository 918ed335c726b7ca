import type { Command } from 'commander';
import { formatCount, formatShellCommand } from '../common/text.ts';
import { removeCommand } from '../relay/commands.ts';
import { loadSettings } from '../settings/settings.ts';
import { defineCommand, defineGroup, fetchAllPages, parseList } from './command.ts';
import { formatSurface, formatTable } from './format.ts';
import { toPlacement } from './placement.ts';
import { type RunOptions, runOptions } from './run-options.ts';

interface AgentOptions extends RunOptions {
  machine?: string;
  role?: string;
  projects?: string[];
  takesWork?: boolean;
}

const roleOption = ['--role <text>', 'what it is good at; questions are routed by this'] as const;
const projectsOption = ['--projects <names>', 'the projects it may work in, its default first', parseList] as const;
const webhookOption = ['--webhook <url>', 'where to post its wakes while it has no stream open'] as const;

const takesWorkOption = ['--takes-work', 'invite it to the best runnable item whenever it is idle'] as const;

const placementOptions = [
  ...runOptions,
  ['--machine <name>', 'with --run: on that machine, instead of this one'],
] as const;

function formatSecretLine(webhookSecret: string | undefined): string[] {
  return webhookSecret ? [`Its webhook is signed with ${webhookSecret}`] : [];
}

export function register(program: Command): void {
  const example = 'agent add dba --role "SQL, indexes and migrations" --room lobby';
  const agent = defineGroup(program, 'agent', 'Add, list, change and remove agents', example);

  defineCommand(agent, 'list', {
    summary: 'List the agents and how available each is',
    example: 'agent list',
    isDefault: true,
    async run(api) {
      const agents = await fetchAllPages(api.agents.list, (page) => page.agents);
      const rows = agents.map((entry) => [
        entry.name,
        entry.availability,
        formatSurface(entry),
        entry.turnsToday,
        entry.waitingMail,
        entry.role,
      ]);
      const text = formatTable(
        ['AGENT', 'STATE', 'SURFACE', 'TURNS TODAY', 'MAIL WAITING', 'ROLE'],
        rows,
        `No agents yet. Try: watchbill ${example}`,
      );
      return { json: { agents }, text };
    },
  });

  defineCommand<[string], AgentOptions & { room?: string[]; webhook?: string }>(agent, 'add <name>', {
    summary: 'Register an agent: one that the relay runs, or one of your own that gets a token',
    example,
    options: [
      roleOption,
      ['--room <names>', 'rooms to join; new ones are created', parseList],
      projectsOption,
      takesWorkOption,
      ...placementOptions,
      webhookOption,
    ],
    async run(api, [name], options) {
      const { role = '', room, projects, takesWork, webhook } = options;
      const placement = await toPlacement(name, options, true);
      const json = await api.agents.create({
        name,
        role,
        rooms: room,
        projects,
        takesWork,
        webhook,
        ...placement?.input,
      });
      if (placement)
        return { json: { name: json.name }, text: [`Added ${json.name}.`, ...(await placement.apply(api))] };
      const text = [`Added ${json.name}. Its token is shown only now:`, `WATCHBILL_TOKEN=${json.token}`];
      return { json, text: [...text, ...formatSecretLine(json.webhookSecret)] };
    },
  });

  defineCommand<[string], AgentOptions & { webhook?: string | false }>(agent, 'set <name>', {
    summary: 'Change an agent',
    example: 'agent set dba --role "PostgreSQL and Redis"',
    options: [
      roleOption,
      projectsOption,
      takesWorkOption,
      ['--no-takes-work', 'stop doing so'],
      ...placementOptions,
      webhookOption,
      ['--no-webhook', 'remove its webhook'],
    ],
    async run(api, [name], options) {
      const { role, projects, takesWork, webhook } = options;
      const placement = await toPlacement(name, options, false);
      const json = await api.agents.update({
        name,
        role,
        projects,
        takesWork,
        webhook: webhook === false ? null : webhook,
        ...placement?.input,
      });
      return {
        json,
        text: [
          `Changed ${json.name}.`,
          ...((await placement?.apply(api)) ?? []),
          ...formatSecretLine(json.webhookSecret),
        ],
      };
    },
  });

  defineCommand<[string]>(agent, 'remove <name>', {
    summary: 'Remove an agent for good; what waited on it moves on',
    example: 'agent remove dba',
    async run(api, [name]) {
      const json = await api.agents.remove({ name });
      removeCommand(loadSettings().home, json.name);
      return { json, text: `Removed ${json.name}.` };
    },
  });

  defineCommand<[string]>(agent, 'resume <name>', {
    summary: 'Let an agent go on after you or its provider stopped it, it could not be started, or it was benched',
    example: 'agent resume dba',
    async run(api, [name]) {
      const json = await api.agents.resume({ name });
      return {
        json,
        text:
          json.wasStopped || json.sessions > 0 || json.wasBenched
            ? `Resumed ${json.name}.`
            : `${json.name} was not stopped.`,
      };
    },
  });

  defineCommand<[string]>(program, 'stop <agent>', {
    summary: 'End an agent’s turn now, and give it no other until `agent resume`',
    example: 'stop dba',
    async run(api, [name]) {
      const json = await api.agents.stop({ name });
      const outcome =
        json.turnsEnded > 0
          ? `Ended ${formatCount(json.turnsEnded, 'turn')} of ${json.name}.`
          : `${json.name} is not in a turn.`;
      return {
        json,
        text: `${outcome} It takes no turn until: ${formatShellCommand(['watchbill', 'agent', 'resume', json.name])}`,
      };
    },
  });
}
