import type { Command } from 'commander';
import { formatCount } from '../common/text.ts';
import { defineCommand, defineGroup } from './command.ts';

function registerMail(program: Command): void {
  const mail = defineGroup(program, 'mail', 'Mend mail that is not getting through', 'mail resend dba');

  defineCommand<[string]>(mail, 'resend <agent>', {
    summary: 'Give an agent’s unread mail a fresh round of attempts',
    example: 'mail resend dba',
    run: async (api, [agent]) => ({
      json: await api.mail.resend({ agent }),
      text: `Sent ${agent}’s unread mail again.`,
    }),
  });

  defineCommand<[string]>(mail, 'withdraw <agent>', {
    summary: 'Give up on an agent’s unread mail, and tell its senders',
    example: 'mail withdraw dba',
    run: async (api, [agent]) => ({
      json: await api.mail.withdraw({ agent }),
      text: `Withdrew ${agent}’s unread mail.`,
    }),
  });

  defineCommand(mail, 'steering', {
    summary: 'Move the mail that waits for a steering seat to your inbox',
    example: 'mail steering',
    async run(api) {
      const json = await api.mail.steering();
      return { json, text: `Moved ${formatCount(json.moved, 'message')} to \`watchbill inbox\`.` };
    },
  });
}

export function register(program: Command): void {
  const report = defineGroup(program, 'report', 'Find the failures that arrive as silence, and mend them', 'report');

  defineCommand<[], { document?: string; digest?: boolean }>(report, 'show', {
    summary: 'Show the fleet report, of every project unless one is named',
    example: 'report --project shop --document billing',
    isDefault: true,
    options: [
      ['--document <name>', 'only this document’s work'],
      ['--digest', 'only what needs a decision, as a seat gets it'],
    ],
    async run(api, _, { document, digest }) {
      const json = await api.report.get({ document, all: true });
      return { json, text: digest ? json.digest : json.text };
    },
  });

  defineCommand<[string]>(report, 'mend <finding>', {
    summary: 'Carry out a finding’s remedy',
    example: 'report mend overdue-work/WB-1',
    async run(api, [id]) {
      const json = await api.report.mend({ id });
      return { json, text: `Done: ${json.did}` };
    },
  });

  defineCommand<[string]>(report, 'dismiss <finding>', {
    summary: 'Set a finding aside until its evidence changes',
    example: 'report dismiss overdue-work/WB-1',
    run: async (api, [id]) => ({ json: await api.report.dismiss({ id }), text: `Dismissed ${id}.` }),
  });
  registerMail(program);
}
