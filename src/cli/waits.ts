import type { Command } from 'commander';
import { formatDuration } from '../common/text.ts';
import type { Api } from '../protocol/api.ts';
import { defineCommand, fetchAllPages } from './command.ts';
import { formatTable } from './format.ts';

type Wait = Awaited<ReturnType<Api['waits']['list']>>['waits'][number];

export function register(program: Command): void {
  defineCommand(program, 'waits', {
    summary: 'List everything that waits: on whom, until when, and what happens then',
    example: 'waits',
    async run(api) {
      const waits = await fetchAllPages(
        (page) => api.waits.list(page),
        (page) => page.waits,
      );
      return { json: { waits }, text: formatWaits(waits, Date.now()) };
    },
  });
}

/** `onTimeout` is a sentence, so it goes on a line below its row: as a column it would wrap on most terminals. */
function formatWaits(waits: readonly Wait[], nowMs: number): string[] {
  const rows = waits.map(({ kind, id, project, summary, nextActor, deadline }) => [
    formatDeadline(deadline, nowMs),
    nextActor,
    kind,
    `${project === null || project === 'default' ? '' : `[${project}] `}${summary || id}`,
  ]);
  const [heading = '', ...lines] = formatTable(['DEADLINE', 'WAITS ON', 'KIND', 'WHAT'], rows, 'Nothing is waiting.');
  const indent = ' '.repeat(Math.max(0, heading.indexOf('WAITS ON')));
  return [heading, ...lines.flatMap((line, index) => [line, `${indent}Then: ${waits[index]?.onTimeout}`])];
}

function formatDeadline(deadline: string, nowMs: number): string {
  const remainingSeconds = Math.round((Date.parse(deadline) - nowMs) / 1_000);
  if (remainingSeconds === 0) return 'now';
  return remainingSeconds > 0 ? `in ${formatDuration(remainingSeconds)}` : `${formatDuration(-remainingSeconds)} ago`;
}
