import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { insertRowWithGeneratedId } from '../../runtime/unit-of-work.ts';
import { lockAgent } from '../agents/lock.ts';
import { id, label, rowId } from '../fields.ts';
import { findPendingById } from '../obligations/queries.ts';
import { getProjectById } from '../projects/queries.ts';
import type { AgentCaller } from '../tokens/queries.ts';
import { acknowledgeMessage, concludeTurn } from '../turns/responses.ts';
import { buildCases, type Reviewer } from './cases.ts';
import { getChief } from './chief.ts';
import { actions, type Decision, noteLengthMax, powers } from './decisions.ts';
import { decideRun } from './review.ts';
import { describeRun, getAccessibleRun, runOutput } from './run-operations.ts';
import { lockRun, runTable } from './runs.ts';
import type { Run } from './state.ts';
import { createRun } from './state.ts';

async function decideAsBrain(call: Call<AgentCaller>, runId: number | undefined, decisions: Decision[]): Promise<Run> {
  const { tx, caller } = call;
  if (runId === undefined)
    throw new WatchbillError('invalid_input', '"run" is required from an agent. Send the one in the wake.');
  const run = await lockRun(tx, await getAccessibleRun(call, runId));
  const [project, chief] = await Promise.all([getProjectById(tx, run.projectId), getChief(tx, run.projectId)]);
  if (chief.agentId !== caller.agentId)
    throw new WatchbillError('forbidden', `${caller.name} is not this project's chief.`);
  if (run.endedAtMs !== null)
    throw new WatchbillError(
      'conflict',
      `stop: run ${run.id} has ended (${run.status}). Its obligations will be offered again if need be.`,
    );

  const turnContext = await acknowledgeMessage(tx, await lockAgent(tx, caller.agentId), run.messageId ?? undefined);
  await decideRun(tx, project, chief, run, decisions);
  if (turnContext.session.id === chief.sessionId) await concludeTurn(tx, turnContext, []);
  return run;
}

async function decideAsOwner(call: Call, decisions: Decision[]): Promise<Run> {
  const { tx } = call;
  if (decisions.length === 0 || decisions.some(({ action }) => action === 'escalate' || action === 'park'))
    throw new WatchbillError(
      'invalid_input',
      'Give a decision other than escalate or park, which would only tell you.',
    );
  const project = await call.project();
  lockBoards(tx, [project.id]);
  const found = await Promise.all(decisions.map(({ obligation }) => findPendingById(tx, obligation)));
  const pending = found.flatMap((obligation) => (obligation?.projectId === project.id ? [obligation] : []));
  const missing = decisions.find(({ obligation }) => !pending.some((candidate) => candidate.id === obligation));
  if (missing)
    throw new WatchbillError(
      'not_found',
      `There is no pending obligation ${missing.obligation} in this project. See \`watchbill chief obligations\`.`,
    );

  const reviewer: Reviewer = { brain: 'owner', agentId: null, authority: powers };
  const [{ generation }, cases] = await Promise.all([getChief(tx, project.id), buildCases(tx, pending, reviewer)]);
  const offers = cases.map(({ offer }) => offer);
  const run = await insertRowWithGeneratedId(
    tx,
    runTable,
    createRun({ projectId: project.id, generation, brain: 'owner', offers, targets: [] }, tx.nowMs, 0),
  );
  await decideRun(tx, project, reviewer, run, decisions);
  if (run.error !== null) throw new WatchbillError('conflict', run.error);
  return run;
}

export const decideOperation = defineOperation({
  summary:
    'Decide obligations: as the chief’s agent, all of one run at once; as the owner, by hand and with full authority.',
  callers: ['owner', 'agent'],
  effect: 'write',
  input: {
    run: rowId.optional().describe('From an agent: the run that woke it.'),
    decisions: z
      .array(
        z.strictObject({
          obligation: rowId,
          action: z.enum(actions),
          note: z.string().max(noteLengthMax).default(''),
          agent: label.nullable().default(null),
          session: id.nullable().default(null),
          minutes: z.number().nullable().default(null),
        }),
      )
      .max(1_000),
  },
  output: runOutput,
  async run(call, { run, decisions }) {
    const { caller } = call;
    return describeRun(
      await (caller.kind === 'agent'
        ? decideAsBrain({ ...call, caller }, run, decisions)
        : decideAsOwner(call, decisions)),
    );
  },
});
