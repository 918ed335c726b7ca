import type { Command } from 'commander';
import { formatCount } from '../common/text.ts';
import type { Api } from '../protocol/api.ts';
import { defineCommand, defineGroup, parseChoice } from './command.ts';
import { formatClockTime, formatTable } from './format.ts';

type AddChannelInput = Parameters<Api['channels']['add']>[0];

interface AddOptions {
  token?: string;
  apiUrl?: string;
  only?: 'outcome' | 'attention';
  quiet?: string;
  timeZone?: string;
}

export function register(program: Command): void {
  const example = 'channel add ntfy https://ntfy.sh/my-secret-topic --quiet 23:00-07:00';
  const channel = defineGroup(program, 'channel', 'Choose where notices go', example);

  defineCommand(channel, 'list', {
    summary: 'List the channels, with what is waiting and what failed',
    example: 'channel list',
    isDefault: true,
    async run(api) {
      const json = await api.channels.list();
      const rows = json.channels.map((entry) => {
        const limits = [
          entry.project,
          entry.kinds.length === 1 && `only ${entry.kinds[0]}`,
          entry.quietHours && `quiet ${entry.quietHours}`,
        ];
        const waiting = entry.nextAttemptAt ? `${entry.waiting}, next at ${formatClockTime(entry.nextAttemptAt)}` : 0;
        return [
          entry.id,
          entry.kind,
          entry.where,
          limits.filter(Boolean).join(', ') || null,
          waiting,
          entry.deadLetters,
          entry.lastError,
        ];
      });
      const heading = ['CHANNEL', 'KIND', 'WHERE', 'LIMITS', 'WAITING', 'DEAD', 'LAST ERROR'];
      return { json, text: formatTable(heading, rows, `No channels yet. Try: watchbill ${example}`) };
    },
  });

  defineCommand<[string, string], AddOptions>(channel, 'add <kind> <where>', {
    summary: 'Add a webhook, slack, discord or ntfy URL, or a telegram chat id',
    example,
    options: [
      ['--token <token>', 'the Telegram bot’s token, or an ntfy access token'],
      ['--api-url <url>', 'a Telegram Bot API server of your own'],
      ['--only <kind>', 'send only "attention" or only "outcome" notices', parseChoice],
      ['--quiet <hours>', 'hold notices during these hours, such as 23:00-07:00'],
      ['--time-zone <zone>', 'of the quiet hours; by default this machine’s'],
    ],
    async run(api, [kindArgument, where], { token, apiUrl, only, quiet, timeZone }) {
      const kind = parseChoice(kindArgument) as AddChannelInput['kind'];
      const json = await api.channels.add({
        kind,
        ...(kind === 'telegram' ? { chatId: where, url: apiUrl } : { url: where }),
        token,
        kinds: only && [only],
        quietHours: quiet,
        timeZone: timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
      });
      const secret = json.secret ? [`Its deliveries are signed with ${json.secret}`] : [];
      return { json, text: [`Added ${json.id}. Try it with: watchbill notify "Hello"`, ...secret] };
    },
  });

  defineCommand<[string]>(channel, 'retry <id>', {
    summary: 'Send a channel’s dead letters again, and end its backoff',
    example: 'channel retry chn_mxf3k2a91q7zr4c0b',
    async run(api, [id]) {
      const json = await api.channels.retry({ id });
      return { json, text: `Queued ${formatCount(json.deadLetters, 'dead letter')} again.` };
    },
  });

  defineCommand<[string]>(channel, 'remove <id>', {
    summary: 'Remove a channel',
    example: 'channel remove chn_mxf3k2a91q7zr4c0b',
    run: async (api, [id]) => ({ json: await api.channels.remove({ id }), text: `Removed ${id}.` }),
  });
}
