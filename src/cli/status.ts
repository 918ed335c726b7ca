import type { Command } from 'commander';
import { formatDuration } from '../common/text.ts';
import { defineCommand } from './command.ts';
import { formatTable } from './format.ts';

export function register(program: Command): void {
  defineCommand(program, 'status', {
    summary: 'Show whether Watchbill is healthy, and what is waiting',
    example: 'status',
    async run(api) {
      const json = await api.status.get();
      const agents = Object.entries(json.agents).map(([availability, count]) => `${count} ${availability}`);
      const facts = Object.entries({
        Health: json.faults.join(' ') || 'ok',
        Project: json.paused ? `${json.project} (paused: \`watchbill resume\` ends it)` : json.project,
        Agents: agents.join(', ') || 'none; add one with `watchbill agent add`',
        Turns: `${json.turnsToday} of ${json.turnsPerDay} today`,
      }).map(([name, value]) => `${name.padEnd(9)}${value}`);
      const rows = json.queues.map(({ name, pending, oldestSeconds, drainer }) => [
        name,
        pending,
        oldestSeconds === null ? null : formatDuration(oldestSeconds),
        drainer,
      ]);
      const hints = json.hints.length > 0 ? ['', ...json.hints] : [];
      const text = [...facts, '', ...formatTable(['QUEUE', 'PENDING', 'OLDEST', 'DRAINED BY'], rows), ...hints];
      return { json, text, failed: json.faults.length > 0 };
    },
  });
}
