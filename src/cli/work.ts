import type { Command } from 'commander';
import { WatchbillError } from '../common/errors.ts';
import { defineCommand, defineGroup, fetchAllPages, readText } from './command.ts';
import { formatAge, formatSurface, formatTable } from './format.ts';

function registerDocument(program: Command): void {
  const example = 'document save billing plans/billing.md';
  const document = defineGroup(program, 'document', 'Save and read the strategy documents that items link to', example);
  defineCommand(document, 'list', {
    summary: 'List the documents',
    example: 'document list',
    isDefault: true,
    async run(api) {
      const documents = await fetchAllPages(api.documents.list, (page) => page.documents);
      const rows = documents.map(({ name, changedAt }) => [name, formatAge(changedAt)]);
      return {
        json: { documents },
        text: formatTable(['DOCUMENT', 'CHANGED'], rows, `No documents yet. Try: watchbill ${example}`),
      };
    },
  });
  defineCommand<[string, string]>(document, 'save <name> <file>', {
    summary: 'Create or replace a document from a file; "-" is standard input',
    example,
    async run(api, [name, file]) {
      if (name.includes(','))
        throw new WatchbillError('invalid_input', 'Choose a name without a comma: --documents reads one as a list.');
      const json = await api.documents.save({ name, body: await readText(file) });
      return { json, text: `Saved ${json.name}.` };
    },
  });
  defineCommand<[string]>(document, 'show <name>', {
    summary: 'Print a document',
    example: 'document show billing',
    async run(api, [name]) {
      const json = await api.documents.get({ name });
      return { json, text: json.body };
    },
  });
}

function registerSession(program: Command): void {
  const session = defineGroup(program, 'session', 'List and end agents’ sessions', 'session list');
  defineCommand(session, 'list', {
    summary: 'List the open sessions',
    example: 'session list',
    isDefault: true,
    async run(api) {
      const sessions = await fetchAllPages(api.sessions.list, (page) => page.sessions);
      const rows = sessions.map((entry) => [
        entry.id,
        entry.agent,
        entry.inTurn ? 'in a turn' : entry.state,
        formatAge(entry.progressAt),
        formatSurface(entry),
        entry.trouble ?? (entry.parkedFor && `waits for ${entry.parkedFor}`),
      ]);
      return {
        json: { sessions },
        text: formatTable(['SESSION', 'AGENT', 'STATE', 'LAST PROGRESS', 'SURFACE', ''], rows, 'No session is open.'),
      };
    },
  });
  defineCommand<[string]>(session, 'end <id>', {
    summary: 'Terminate a session, which releases its claims and seats',
    example: 'session end ses_mxf3k2a91q7zr4c0b',
    async run(api, [id]) {
      const json = await api.sessions.end({ session: id });
      return { json, text: `Terminated ${json.session}.` };
    },
  });
}

function registerSeat(program: Command): void {
  const seat = defineGroup(program, 'seat', 'List and free the steering seats', 'seat list');
  defineCommand(seat, 'list', {
    summary: 'List who steers what',
    example: 'seat list',
    isDefault: true,
    async run(api) {
      const json = await api.seats.list();
      const rows = json.seats.map(({ document, agent, takenAt }) => [
        document ?? '(project)',
        agent,
        formatAge(takenAt),
      ]);
      return {
        json,
        text: formatTable(['SCOPE', 'AGENT', 'TAKEN'], rows, 'No seat is held. An agent takes one with seats.take.'),
      };
    },
  });
  defineCommand<[string | undefined]>(seat, 'free [document]', {
    summary: 'Take the project’s seat, or a document’s, from its holder',
    example: 'seat free billing',
    run: async (api, [document]) => ({ json: await api.seats.leave({ document }), text: 'The seat is free.' }),
  });
}

export function register(program: Command): void {
  registerDocument(program);
  registerSession(program);
  registerSeat(program);
}
