import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { isOperated } from '../../protocol/surfaces.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { getAgentByName, getAgentNames } from '../agents/queries.ts';
import { label, time } from '../fields.ts';
import type { Project } from '../projects/queries.ts';
import { brains, type Chief, getChief, updateChief } from './chief.ts';
import { decideOperation } from './decide-operation.ts';
import { powers } from './decisions.ts';
import { computeChiefFigures } from './figures.ts';
import { getNextStep, loadSituation } from './prepare.ts';
import { rotateChief } from './review.ts';
import { run, runs } from './run-operations.ts';

const chiefOutput = z.object({
  brain: z.enum(brains),
  agent: z.string().nullable(),
  authority: z.array(z.enum(powers)),
  generation: z.int(),
  wakes: z.int().describe('The runs of this generation.'),
  waitingFor: z.string(),
  until: time.nullable(),
});

async function describeChief({ tx }: Call, project: Project): Promise<z.output<typeof chiefOutput>> {
  const situation = await loadSituation(tx, project);
  const { brain, agentId, authority, generation, wakes } = situation.chief;
  const step = getNextStep(situation);
  const wait =
    step.kind === 'rest'
      ? { waitingFor: step.why, until: null }
      : { waitingFor: step.waitingFor, until: toIsoTimestamp(step.atMs) };
  const agent = agentId === null ? null : (await getAgentNames(tx, [agentId]))(agentId);
  return { brain, agent, authority: [...authority], generation, wakes, ...wait };
}

async function replaceChief(
  call: Call,
  change: (project: Project, old: Chief) => Promise<Partial<Chief>>,
): Promise<z.output<typeof chiefOutput>> {
  const project = await call.project();
  lockBoards(call.tx, [project.id]);
  const old = await getChief(call.tx, project.id);
  const changes = await change(project, old);
  await rotateChief(call.tx, project.id);
  await updateChief(call.tx, project.id, () => ({ ...changes, failedRuns: 0, idleRuns: 0 }));
  return describeChief(call, project);
}

export const chief = {
  get: defineOperation({
    summary: 'Read how a project’s chief is set up, what it waits for, and what effect it has had.',
    callers: ['owner'],
    effect: 'read',
    input: { hours: z.number().positive().max(87_600).default(24).describe('How far back the figures look.') },
    output: chiefOutput.extend({
      figures: z.object({
        runs: z.int(),
        runsWithEffect: z.int(),
        failedRuns: z.int(),
        unknownOutcomes: z.int().describe('Runs that were uncertain.'),
        ownerRepairs: z.int().describe('Decisions by hand.'),
        deliveryRetries: z.int(),
        resolved: z.int(),
        closureSecondsMedian: z.number().nullable(),
        closureSecondsP95: z.number().nullable(),
        pending: z.array(z.object({ reason: z.string(), count: z.int(), oldestSeconds: z.number() })),
      }),
    }),
    async run(call, { hours }) {
      const project = await call.project();
      const [described, figures] = await Promise.all([
        describeChief(call, project),
        computeChiefFigures(call.tx, project.id, call.tx.nowMs - hours * 3_600_000),
      ]);
      return { ...described, figures };
    },
  }),

  set: defineOperation({
    summary: 'Change the chief’s brain or authority. It starts a new generation, which supersedes a run in flight.',
    callers: ['owner'],
    effect: 'write',
    input: {
      brain: z.enum(brains).optional(),
      agent: label.optional().describe('The agent that is its brain.'),
      authority: z
        .array(z.enum(powers))
        .refine((list) => list.includes('escalate'), 'must include escalate, so that the owner can always be asked')
        .optional(),
    },
    output: chiefOutput,
    run: (call, input) =>
      replaceChief(call, async (project, old) => {
        const brain = input.brain ?? (input.agent === undefined ? old.brain : 'agent');
        const requestedAgent =
          input.agent === undefined ? undefined : await getAgentByName(call.tx, input.agent, project.id);
        const agentId = requestedAgent?.id ?? (brain === 'agent' ? old.agentId : null);
        if ((brain === 'agent') !== (agentId !== null)) {
          throw new WatchbillError(
            'invalid_input',
            'The brain "agent" needs an agent’s name, and no other brain takes one.',
          );
        }
        if (requestedAgent && isOperated(requestedAgent))
          throw new WatchbillError(
            'conflict',
            `Only its operator can wake ${requestedAgent.name}, so it cannot be the chief. Add an agent with --run.`,
          );
        if (input.brain === 'model' && !call.context.brain) {
          throw new WatchbillError(
            'invalid_setting',
            'No model is set. Set WATCHBILL_CHIEF_MODEL and its key, and start Watchbill again.',
          );
        }
        return {
          brain,
          agentId,
          authority: powers.filter((power) => (input.authority ?? old.authority).includes(power)),
        };
      }),
  }),

  rotate: defineOperation({
    summary: 'Give the chief a fresh conversation now.',
    callers: ['owner'],
    effect: 'write',
    input: {},
    output: chiefOutput,
    run: (call) => replaceChief(call, async () => ({})),
  }),

  decide: decideOperation,
  run,
  runs,
};
