import type { Command } from 'commander';
import { defineCommand, defineGroup, fetchAllPages, parseChoice } from './command.ts';
import { formatTable } from './format.ts';

export function register(program: Command): void {
  defineCommand(program, 'pause', {
    summary: 'Hold every wake; messages are still accepted',
    example: 'pause',
    async run(api) {
      const json = await api.projects.pause();
      return { json, text: `Paused ${json.name}. No agent is woken until \`watchbill resume\`.` };
    },
  });

  defineCommand(program, 'resume', {
    summary: 'End a pause and send the mail that it held',
    example: 'resume',
    async run(api) {
      const json = await api.projects.resume();
      return { json, text: `Resumed ${json.name}.` };
    },
  });

  const project = defineGroup(program, 'project', 'Add and list projects', 'project add shop');
  defineCommand(project, 'list', {
    summary: 'List the projects',
    example: 'project list',
    isDefault: true,
    async run(api) {
      const json = await api.projects.list();
      return { json, text: json.projects.map(({ name, paused }) => (paused ? `${name} (paused)` : name)) };
    },
  });
  defineCommand<[string]>(project, 'add <name>', {
    summary: 'Create a project',
    example: 'project add shop',
    async run(api, [name]) {
      const json = await api.projects.create({ name });
      return { json, text: `Added ${json.name}. Name it with --project, or in WATCHBILL_PROJECT.` };
    },
  });

  registerToken(program);
}

function registerToken(program: Command): void {
  const token = defineGroup(program, 'token', 'Add, list and revoke tokens', 'token add agent dba');
  defineCommand(token, 'list', {
    summary: 'List the tokens that work',
    example: 'token list',
    isDefault: true,
    async run(api) {
      const tokens = await fetchAllPages(api.tokens.list, (page) => page.tokens);
      const rows = tokens.map(({ id, kind, name, createdAt }) => [id, kind, createdAt.slice(0, 10), name]);
      return { json: { tokens }, text: formatTable(['TOKEN', 'KIND', 'CREATED', 'NAME'], rows) };
    },
  });
  defineCommand<['owner' | 'chat' | 'agent', string]>(token, 'add <kind> <name>', {
    summary: 'Make a token of kind owner, chat (posts as people) or agent (acts as the agent of that name)',
    example: 'token add agent dba',
    async run(api, [kind, name]) {
      const json = await api.tokens.create({ kind: parseChoice(kind) as typeof kind, name });
      return { json, text: [`Added ${json.id}. It is shown only now:`, `WATCHBILL_TOKEN=${json.token}`] };
    },
  });
  defineCommand<[string]>(token, 'revoke <id>', {
    summary: 'Make a token stop working',
    example: 'token revoke tok_mxf3k2a91q7zr4c0b',
    async run(api, [id]) {
      const json = await api.tokens.revoke({ id });
      return { json, text: `Revoked the ${json.kind} token "${json.name}".` };
    },
  });
}
