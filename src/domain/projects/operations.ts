import { z } from 'zod';
import { createUnknownNameError, toNameKey } from '../../common/names.ts';
import type { Transaction } from '../../db/transaction.ts';
import { parseInput } from '../../runtime/input.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getWakeRoute, lockAgents } from '../agents/lock.ts';
import { unblockItemsWithinBudget } from '../budgets/item-budget.ts';
import { updateChief } from '../chief/chief.ts';
import { resumeElections } from '../elections/actor.ts';
import { label } from '../fields.ts';
import { deferAssignment, listHeldItems } from '../items/queries.ts';
import { invalidateReport } from '../reports/schedule.ts';
import { loadRequests, sendRequestEvents } from '../requests/actor.ts';
import { dispatchMail } from '../requests/dispatch.ts';
import { listAgentIdsWithRequests } from '../requests/queries.ts';
import { sendEventIfOpen } from '../sessions/actor.ts';
import { resendOverdueWakes } from '../turns/wakes.ts';
import { type PolicyKey, policyKeys } from './policy.ts';
import { changePolicy, createProject, listProjects, type Project, setPaused } from './queries.ts';

const projectOutput = z.object({ name: z.string(), paused: z.boolean() });

/** Dispatches the mail and assignments that a pause or a budget had blocked. */
async function releaseHeldWork(tx: Transaction, project: Project): Promise<void> {
  for (const agent of await lockAgents(tx, await listAgentIdsWithRequests(tx, project.id))) {
    await resendOverdueWakes(tx, agent);
    await dispatchMail(tx, agent);
  }
  deferAssignment(tx, project.id);
}

/** Extends mail deadlines and restarts claim holders' idle timers, so that time spent paused causes no expiry. */
async function extendDeadlinesAfterPause(tx: Transaction, project: Project): Promise<void> {
  await resumeElections(tx, project.id);
  for (const agent of await lockAgents(tx, await listAgentIdsWithRequests(tx, project.id))) {
    const requests = (await loadRequests(tx, agent)).filter(({ projectId }) => projectId === project.id);
    await sendRequestEvents(tx, requests, { type: 'resume-project' });
    if (getWakeRoute(agent) === 'none' || !requests.some(({ status, isQuiet }) => status === 'queued' && !isQuiet))
      continue;
    for (const { holderSessionId: sessionId } of await listHeldItems(tx, agent.id))
      await sendEventIfOpen(tx, { agentId: agent.id, sessionId }, { type: 'restart-idle-clock' });
  }
}

export const projects = {
  create: defineOperation({
    summary: 'Create a project.',
    callers: ['owner'],
    effect: 'write',
    input: { name: label },
    output: projectOutput,
    async run({ tx }, { name }) {
      await createProject(tx, name);
      return { name, paused: false };
    },
  }),

  list: defineOperation({
    summary: 'List the projects.',
    callers: ['owner'],
    effect: 'read',
    input: {},
    output: z.object({ projects: z.array(projectOutput) }),
    run: async ({ tx }) => ({ projects: (await listProjects(tx)).map(({ name, paused }) => ({ name, paused })) }),
  }),

  pause: defineOperation({
    summary: 'Hold every wake in a project. Messages are still accepted, and running turns go on.',
    callers: ['owner'],
    effect: 'write',
    input: {},
    output: projectOutput,
    async run(call) {
      const project = await call.project();
      setPaused(call.tx, project, true);
      return { name: project.name, paused: true };
    },
  }),

  resume: defineOperation({
    summary: 'End a pause, and send the mail that it held.',
    callers: ['owner'],
    effect: 'write',
    input: {},
    output: projectOutput,
    async run(call) {
      const project = await call.project();
      lockBoards(call.tx, [project.id]);
      if (project.paused) await extendDeadlinesAfterPause(call.tx, project);
      setPaused(call.tx, project, false);
      await releaseHeldWork(call.tx, project);
      await updateChief(call.tx, project.id, () => ({ heldUntilMs: null }));
      return { name: project.name, paused: false };
    },
  }),
};

const policyValue = z.union([z.number(), z.string(), z.boolean()]);
const policyOutput = z.object({ values: z.record(z.string(), policyValue) });
const keyNames = Object.keys(policyKeys) as PolicyKey[];

function parseEntry([inputKey, value]: [string, unknown]): [PolicyKey, unknown] {
  const key = keyNames.find((name) => toNameKey(name) === toNameKey(inputKey));
  if (!key) throw createUnknownNameError('policy key', inputKey, keyNames, 'watchbill policy');
  return [key, parseInput(z.object({ [key]: policyKeys[key].schema.nullable() }), { [key]: value })[key]];
}

export const policy = {
  get: defineOperation({
    summary: 'Read a project’s policy, with each key’s default and meaning.',
    callers: ['owner'],
    effect: 'read',
    input: {},
    output: policyOutput.extend({
      keys: z.array(z.object({ key: z.string(), default: policyValue, meaning: z.string() })),
    }),
    run: async (call) => ({
      values: (await call.project()).policy,
      keys: keyNames.map((key) => ({ key, default: policyKeys[key].initial, meaning: policyKeys[key].meaning })),
    }),
  }),

  set: defineOperation({
    summary: 'Change policy keys, all or none. A null returns a key to its default.',
    callers: ['owner'],
    effect: 'write',
    input: { values: z.record(label, z.unknown()) },
    output: policyOutput,
    async run(call, { values }) {
      const project = await call.project();
      const changes = Object.fromEntries(Object.entries(values).map(parseEntry));
      lockBoards(call.tx, [project.id]);
      await changePolicy(call.tx, project, changes);
      const changesGroup = (group: string): boolean => Object.keys(changes).some((key) => key.startsWith(`${group}.`));
      if (changesGroup('budget')) {
        await unblockItemsWithinBudget(call.tx, project);
        await releaseHeldWork(call.tx, project);
      }
      if (changesGroup('report') && project.watched) invalidateReport(call.tx, project.id);
      if (changesGroup('chief') || changesGroup('downtime'))
        await updateChief(call.tx, project.id, () => ({ heldUntilMs: null }));
      return { values: project.policy };
    },
  }),
};
