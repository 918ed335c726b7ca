import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { getNextCursor, newestFirstPageInput, next, rowId, time } from '../fields.ts';
import { mayWorkIn } from '../tokens/access.ts';
import { decisionSchema } from './decisions.ts';
import { listRuns, runTable } from './runs.ts';
import type { Run } from './state.ts';
import { results, runBrains, runStates } from './state.ts';

export const runOutput = z.object({
  id: rowId,
  brain: z.enum(runBrains),
  generation: z.int(),
  state: z.enum(runStates),
  obligations: z.array(rowId),
  decisions: z.array(decisionSchema.extend({ result: z.enum(results) })),
  effect: z.boolean().describe('Whether it committed a change to work.'),
  error: z.string().nullable(),
  startedAt: time,
  endedAt: time.nullable(),
});

export function describeRun({
  id,
  brain,
  generation,
  status,
  offers,
  verdicts,
  effect,
  error,
  ...run
}: Run): z.output<typeof runOutput> {
  const times = { startedAt: toIsoTimestamp(run.startedAtMs), endedAt: toIsoTimestamp(run.endedAtMs) };
  return {
    id,
    brain,
    generation,
    state: status,
    obligations: offers.map((offer) => offer.id),
    decisions: [...verdicts],
    effect,
    error,
    ...times,
  };
}

export async function getAccessibleRun({ tx, caller }: Call, runId: number): Promise<Run> {
  const run = await tx.first(runTable.getSelect(runId));
  if (run && mayWorkIn(caller, run.projectId)) return run;
  throw new WatchbillError('not_found', `There is no run ${runId}. See \`watchbill chief runs\`.`);
}

export const run = defineOperation({
  summary: 'Read a run with its decisions.',
  callers: ['owner'],
  effect: 'read',
  input: { id: rowId },
  output: runOutput,
  run: async (call, input) => describeRun(await getAccessibleRun(call, input.id)),
});

export const runs = defineOperation({
  summary: 'List the chief’s runs, newest first.',
  callers: ['owner'],
  effect: 'read',
  input: newestFirstPageInput,
  output: z.object({ runs: z.array(runOutput), next }),
  async run(call, { after, limit }) {
    const rows = await listRuns(call.tx, (await call.project()).id, after, limit);
    return { runs: rows.map(describeRun), next: getNextCursor(rows, limit, (row) => String(row.id)) };
  },
});
