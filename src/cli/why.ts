import type { Command } from 'commander';
import { formatDuration } from '../common/text.ts';
import type { Api } from '../protocol/api.ts';
import { buildTimeline } from '../protocol/timeline.ts';
import { defineCommand, parseNumber } from './command.ts';
import { formatClockTime, formatMessage, formatTable, formatUsageLines } from './format.ts';

type MessageTrace = Awaited<ReturnType<Api['messages']['why']>>;
type Figures = Awaited<ReturnType<Api['elections']['figures']>>['addressed'];

function describeElection(trace: MessageTrace): string[] {
  const { message, mode, reason, election, answer, receipts } = trace;
  const unsent = receipts
    .filter(({ state, attempts }) => state === 'pending' && attempts.length === 0)
    .map(({ agent }) => agent);
  const waiting = election?.deadline
    ? `, waiting on ${election.waitingOn.join(', ')} until ${formatClockTime(election.deadline)}`
    : '';
  const facts = Object.entries({
    Message: `${message.id}, ${message.room ? `in ${message.room}` : 'direct mail'}, at ${formatClockTime(message.at)}`,
    Route: mode && `${mode}: ${reason}`,
    Lineup: election?.lineup.join(', '),
    State: election && `${election.state}${waiting}`,
    Unsent: unsent.join(', '),
    Workflow: election?.workflowId,
  }).flatMap(([name, value]) => (value ? [`${name.padEnd(9)}${value}`] : []));
  return [
    formatMessage(message),
    '',
    ...facts,
    '',
    ...buildTimeline(trace).map(({ at, text }) => `  ${formatClockTime(at)}  ${text}`),
    ...(answer ? ['', formatMessage(answer)] : []),
  ];
}

function formatFigureRow(
  name: string,
  { messages, turns, silentWakeShare, secondsToAnswer }: Figures,
): (string | number | null)[] {
  const buckets = ['0', '1', '2', '3-5', '6+'].map((bucket) => turns.histogram[bucket] ?? 0).join(' / ');
  const silent = silentWakeShare === null ? null : `${Math.round(silentWakeShare * 100)}%`;
  const toAnswer = secondsToAnswer.median === null ? null : formatDuration(secondsToAnswer.median);
  return [name, messages, turns.mean?.toFixed(2) ?? null, turns.median, buckets, silent, toAnswer];
}

export function register(program: Command): void {
  defineCommand<[string | undefined]>(program, 'why [message]', {
    summary: 'Tell who was chosen for a message, why, and what happened; by default the last one a person wrote',
    example: 'why',
    async run(api, [messageId]) {
      const json = await api.messages.why({ messageId });
      return { json, text: describeElection(json) };
    },
  });

  defineCommand<[], { hours?: number }>(program, 'figures', {
    summary: 'Show what people’s messages cost in turns',
    example: 'figures --hours 168',
    options: [['--hours <count>', 'how far to look back; 24 by default', parseNumber]],
    async run(api, _, { hours }) {
      const json = await api.elections.figures({ hours });
      const heading = ['', 'MESSAGES', 'MEAN TURNS', 'MEDIAN', '0 / 1 / 2 / 3-5 / 6+', 'SILENT WAKES', 'TO ANSWER'];
      const usage = formatUsageLines(json.modelUsage);
      return {
        json,
        text: [
          ...formatTable(heading, [
            formatFigureRow('addressed', json.addressed),
            formatFigureRow('unaddressed', json.unaddressed),
          ]),
          ...usage,
        ],
      };
    },
  });
}
