import { z } from 'zod';
import { approvalKinds } from '../../protocol/approval.ts';
import { launchedSurfaces } from '../../protocol/surfaces.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { findActiveTurn } from '../agents/lock.ts';
import { listGrants } from '../approvals/actor.ts';
import { blockItemOverBudget } from '../budgets/item-budget.ts';
import { getRemaining, isReached } from '../budgets/limits.ts';
import {
  bookTurnUsage,
  enforceLimits,
  findTurnItemId,
  listTurnLimits,
  notifyLimitReached,
} from '../budgets/turn-budget.ts';
import { id, label, nothing, readings, selection, wake } from '../fields.ts';
import { getItemsById } from '../items/queries.ts';
import { listLandingJobs } from '../landings/jobs.ts';
import { getIntegrationBranch } from '../landings/queries.ts';
import { advanceLaunch, closeLaunch } from '../launches/actor.ts';
import { reviewMachineAgents } from '../machines/lanes.ts';
import { getMachineById, listMachineRunners, listMachineTurns, saveReadings } from '../machines/queries.ts';
import { saveUnsandboxedAgents } from '../machines/sandbox.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById } from '../projects/queries.ts';
import { recordSessionFacts, sendSessionEvent } from '../sessions/actor.ts';
import { deleteSessionTokens, issueToken } from '../tokens/queries.ts';
import { listWakeRequests, lockCallingTurn, sendTurnEvent } from './actor.ts';
import { selectAddressee } from './final-text.ts';
import { finishTurn, lockMachineTurn, registerHarness } from './finish.ts';
import { buildInstructions, buildPrompt } from './prompt.ts';
import { hasProcess } from './state.ts';
import { turnReport, turnUsage } from './turn-report.ts';
import { loadWakePayload } from './wakes.ts';

const usageAmounts = turnUsage.pick({ inputTokens: true, outputTokens: true, dollars: true });

const order = z.object({
  wake,
  nativeId: z.string().nullable(),
  item: z
    .object({ branch: z.string(), into: z.string() })
    .nullable()
    .describe('For the session of one item: its branch, and the integration branch.'),
  token: z.string().describe('Acts as this session, until the turn ends.'),
  instructions: z.string(),
  prompt: z.string(),
  capMs: z.number(),
  budget: z
    .object({
      tokens: z.number().nullable(),
      dollars: z.number().nullable(),
      baseline: usageAmounts.extend({ unconfirmed: usageAmounts.optional() }).nullable(),
    })
    .describe('What the turn may use under the tightest cap, and the harness’s totals before it.'),
  grants: z
    .array(z.object({ kind: z.enum(approvalKinds), subject: z.string() }))
    .describe('What the owner always allows.'),
});

/** What a machine's relay calls. It learns what to say to an agent, and never what to run. */
export const relay = {
  sync: defineOperation({
    summary:
      'Report a machine’s readings, and learn its agents, the turns that should be running and the branches to land.',
    callers: ['machine'],
    effect: 'write',
    input: {
      readings,
      unsandboxedAgents: z
        .array(label)
        .max(10_000)
        .optional()
        .describe('Its agents that run without the sandbox. If absent, all do.'),
    },
    output: z.object({
      machine: z.string(),
      agents: z.array(
        z.object({ name: z.string(), surface: z.enum(launchedSurfaces), perItem: z.boolean(), lands: z.boolean() }),
      ),
      turns: z.array(z.object({ wake: id, halt: z.boolean() })),
      jobs: z.array(
        z.object({
          id: z.int(),
          action: z.enum(['land', 'tidy']),
          agent: z.string(),
          ref: z.string(),
          title: z.string(),
          branch: z.string(),
          into: z.string(),
          checkMs: z.number(),
          isInTurn: z.boolean().describe('Its agent still has the worktree, so the jobs behind it go first.'),
        }),
      ),
    }),
    async run({ tx, caller: { machineId } }, input) {
      const [machine, agents, turns, jobs] = await Promise.all([
        getMachineById(tx, machineId),
        listMachineRunners(tx, machineId),
        listMachineTurns(tx, machineId),
        listLandingJobs(tx, machineId),
      ]);
      saveReadings(tx, machineId, input.readings);
      saveUnsandboxedAgents(tx, machineId, input.unsandboxedAgents);
      if (input.readings.lanes !== machine.readings?.lanes) await reviewMachineAgents(tx, machineId, 'waiting');
      return {
        machine: machine.name,
        turns,
        jobs,
        agents: agents.map(({ name, surface, perItem, lands }) => ({
          name,
          perItem,
          lands,
          surface: surface as (typeof launchedSurfaces)[number],
        })),
      };
    },
  }),

  begin: defineOperation({
    summary:
      'Take a wake to run. There is no order if it was withdrawn, a cap is reached, or its session is in another turn.',
    callers: ['machine'],
    effect: 'write',
    input: { wake: id },
    output: z.object({ order: order.nullable() }),
    async run(call, input) {
      const { tx } = call;
      const { agent, turn, session } = await lockMachineTurn(call, input.wake);
      const activeTurn = session && findActiveTurn(agent, session.id);
      if (!session || (activeTurn && activeTurn !== turn && hasProcess(activeTurn))) return { order: null };
      const launched = { agent, session, turn };
      const [project, itemId, grants] = await Promise.all([
        getProjectById(tx, turn.projectId),
        findTurnItemId(tx, launched),
        listGrants(tx, agent),
      ]);
      const limits = await listTurnLimits(tx, launched, itemId);
      // The wake was sent before the cap was reached. Its mail is queued again, and waits like any other.
      const isOverBudget = turn.status === 'dispatched' && limits.some(isReached);
      if (isOverBudget) await blockItemOverBudget(tx, project, itemId);
      if (
        isOverBudget ||
        turn.status === 'stopping' ||
        listWakeRequests(agent, turn).length === 0 ||
        session.status === 'suspended'
      ) {
        if (hasProcess(turn)) return { order: null };
        if (turn.status === 'dispatched') await sendTurnEvent(tx, turn, { type: 'end', cause: 'withdrawn' });
        if (!agent.openTurns.some(({ sessionId }) => sessionId === session.id))
          await closeLaunch(tx, session, 'cancelled', isOverBudget ? 'a budget is spent' : 'its mail was withdrawn');
        await sendSessionEvent(tx, session, { type: 'activity' });
        await reviewMachineAgents(tx, call.caller.machineId, 'waiting');
        return { order: null };
      }

      if (activeTurn && activeTurn !== turn) await sendTurnEvent(tx, activeTurn, { type: 'end', cause: 'ended' });
      await sendTurnEvent(tx, turn, { type: 'start-process' });
      await sendTurnEvent(tx, turn, { type: 'record-usage', itemId, usage: turn.usage });
      await recordSessionFacts(tx, session, { goneAtMs: null, permissionBlock: null });
      await sendSessionEvent(tx, session, { type: 'activity' });
      if (session.nativeId === null)
        await advanceLaunch(tx, { session, projectId: project.id, machineId: call.caller.machineId }, 'launching');
      deleteSessionTokens(tx, session.id);
      const [item] = await getItemsById(tx, session.itemId === null ? [] : [session.itemId]);
      const shown = await loadWakePayload(tx, turn);
      return {
        order: {
          wake: shown,
          nativeId: session.nativeId,
          item: item?.branch ? { branch: item.branch, into: getIntegrationBranch(project.name) } : null,
          token: issueToken(tx, { kind: 'agent', label: agent.name, agentId: agent.id, sessionId: session.id }).token,
          instructions: buildInstructions(agent, session.surface !== 'exec'),
          prompt: buildPrompt(shown, selectAddressee(shown.messages) !== undefined),
          capMs: getDurationMs(project.policy, 'sessions.turnHours'),
          budget: {
            tokens: getRemaining(limits, 'tokens'),
            dollars: getRemaining(limits, 'dollars'),
            baseline: session.usage,
          },
          grants,
        },
      };
    },
    secrets: { fields: ['order'], reissue: async () => ({ order: null }) },
  }),

  progress: defineOperation({
    summary:
      'With a turn’s own token: its process has begun, its harness has the prompt (`nativeId`), or it has used `usage`.',
    callers: ['agent'],
    effect: 'write',
    input: {
      nativeId: label.optional(),
      usage: turnUsage.optional().describe('Of the whole turn so far.'),
      model: selection.shape.model,
    },
    output: z.object({ halt: z.boolean().describe('A cap is reached: end the process, and report `over-budget`.') }),
    async run({ tx, caller }, { nativeId, usage, model }) {
      const { agent, session, turn } = await lockCallingTurn(tx, caller);
      if (!turn || agent.machineId === null) return { halt: false };
      if (nativeId !== undefined) await registerHarness(tx, agent, session, turn, nativeId);
      else if (session.nativeId === null)
        await advanceLaunch(
          tx,
          { session, projectId: turn.projectId, machineId: agent.machineId },
          'awaiting-registration',
        );
      const launched = { agent, session, turn };
      if (usage) await bookTurnUsage(tx, launched, usage, model);
      const reached = await enforceLimits(tx, launched);
      if (reached.length === 0 || !hasProcess(turn)) return { halt: false };
      await sendTurnEvent(tx, turn, { type: 'halt', cause: 'own-cap' });
      await notifyLimitReached(tx, launched, await getProjectById(tx, turn.projectId), reached);
      return { halt: true };
    },
  }),

  finish: defineOperation({
    summary:
      'Report that a turn’s process has ended, with its last words, its usage and the evidence. A repeat changes nothing.',
    callers: ['machine'],
    effect: 'write',
    input: turnReport.shape,
    output: nothing,
    run: (call, report) => finishTurn(call, report).then(() => ({})),
  }),
};
