import { z } from 'zod';
import { formatCount } from '../../common/text.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { availabilities, getAvailability, listPresence } from '../agents/availability.ts';
import { countItems } from '../items/listing.ts';
import { statuses } from '../items/state.ts';
import { type Channel, listChannels, noChannelHint } from '../notices/channels.ts';
import { getHealth } from '../waits/health.ts';

function listChannelErrors({ id, lastError, deadLetters }: Channel & { deadLetters: number }): string[] {
  const failure = `Channel ${id} last failed with: ${lastError}.`;
  const deadLetterHint = `Channel ${id} has ${formatCount(deadLetters, 'dead letter')}. \`watchbill channel retry ${id}\` tries again.`;
  return [...(lastError === null ? [] : [failure]), ...(deadLetters === 0 ? [] : [deadLetterHint])];
}

export const status = {
  get: defineOperation({
    summary: 'Sum up a project: its health, agents and budget, and every queue with its drainer and its oldest row.',
    callers: ['owner'],
    effect: 'read',
    input: {},
    output: z.object({
      faults: z.array(z.string()).describe('Why health is red. Empty when it is not.'),
      hints: z.array(z.string()).describe('What keeps notices from reaching the owner.'),
      project: z.string(),
      paused: z.boolean(),
      turnsToday: z.int(),
      turnsPerDay: z.int(),
      agents: z.partialRecord(z.enum(availabilities), z.int()),
      items: z.partialRecord(z.enum(statuses), z.int()).describe('The unfinished ones.'),
      temporalUi: z.string().nullable().describe('This namespace in the Temporal UI.'),
      queues: z.array(
        z.object({ name: z.string(), drainer: z.string(), pending: z.int(), oldestSeconds: z.number().nullable() }),
      ),
    }),
    async run(call) {
      const { tx } = call;
      const project = await call.project();
      const [presence, allChannels, health, items] = await Promise.all([
        listPresence(tx, project.id, '', 1_000_000),
        listChannels(tx),
        getHealth(tx, call.context, project.id),
        countItems(tx, project.id),
      ]);
      const agents: Partial<Record<string, number>> = {};
      for (const agent of presence) {
        const availability = getAvailability(agent, project, tx.nowMs);
        agents[availability] = (agents[availability] ?? 0) + 1;
      }
      const channels = allChannels.filter(({ projectId }) => (projectId ?? project.id) === project.id);
      const { name, paused, turnsToday, policy } = project;
      const hints = channels.length === 0 ? [noChannelHint] : channels.flatMap(listChannelErrors);
      return {
        ...health,
        hints,
        project: name,
        paused,
        turnsToday,
        turnsPerDay: policy['budget.projectTurnsPerDay'],
        agents,
        items,
        temporalUi: call.context.temporalUi ?? null,
      };
    },
  }),
};
