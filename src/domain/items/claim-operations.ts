import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { describePrincipal, getPrincipal } from '../../runtime/principal.ts';
import { getReserveEndMs } from '../agents/budget.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgent } from '../agents/lock.ts';
import { ref, session, text } from '../fields.ts';
import { getMachinePlan } from '../machines/queries.ts';
import { getMessageOrigins } from '../messages/queries.ts';
import { addNoteAsEvidence } from '../obligations/actor.ts';
import { getProjectById } from '../projects/queries.ts';
import { getCallingSession } from '../sessions/actor.ts';
import { getAccessibleItem } from '../tokens/access.ts';
import type { AgentCaller } from '../tokens/queries.ts';
import { recordProgress } from '../turns/actor.ts';
import type { TurnContext } from '../turns/responses.ts';
import { acknowledgeMessage, answerRequests, concludeTurn, getShownIds } from '../turns/responses.ts';
import { claimItemFor, requireClaim, sendItemEvent } from './actor.ts';
import { clearFailedInvitations } from './benching.ts';
import { changeItem } from './operations.ts';
import { listAssignedItems, lockBestItems } from './queries.ts';
import { getItemDetail, itemDetail, itemSummary } from './read-operations.ts';
import type { Item } from './state.ts';
import { isRunnable } from './state.ts';

export const fence = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  .describe('The number that its claim was given.');

async function claimAs(
  call: Call<AgentCaller>,
  item: Item,
  agent: Agent,
  sessionId: string | undefined,
): Promise<void> {
  const { tx } = call;
  if (agent.stopQuestionId !== null)
    throw new WatchbillError(
      'conflict',
      `${agent.name} is stopped, so it may claim nothing until: watchbill agent resume ${agent.name}`,
    );
  const invitationId = item.assigneeId === agent.id ? item.invitationId : null;
  const invited = await acknowledgeMessage(tx, agent, invitationId ?? undefined, sessionId);
  await claimItemFor(
    tx,
    item,
    agent,
    sessionId === undefined ? invited.session : getCallingSession(tx, agent, sessionId),
  );
}

/** Checks the fence, and counts the call as its holder's progress. */
export async function runAsHolder(
  { tx, caller }: Call<AgentCaller>,
  item: Item,
  given: number | undefined,
): Promise<TurnContext> {
  if (given === undefined)
    throw new WatchbillError('invalid_input', '"fence" is required from an agent. Send the one that items.claim gave.');
  requireClaim(item, caller.agentId, given);
  const [agent] = await Promise.all([lockAgent(tx, caller.agentId), getProjectById(tx, item.projectId)]);
  const holder = getCallingSession(tx, agent, item.holderSessionId ?? undefined);
  await recordProgress(tx, holder);
  return { agent, session: holder, shownIds: [] };
}

/** A report or a release is the reply to whatever woke the holder about this item. */
async function stopWorking({ tx }: Call, item: Item, holder: TurnContext): Promise<void> {
  await answerRequests(tx, holder.agent, ({ status, itemId }) => status === 'accepted' && itemId === item.id);
  const origins = await getMessageOrigins(tx, getShownIds(holder));
  if (origins.some(({ itemId }) => itemId === item.id)) await concludeTurn(tx, holder, []);
}

export const claims = {
  claim: defineOperation({
    summary: 'Take an exclusive hold on a runnable item. Every later write must carry the fence.',
    callers: ['agent'],
    effect: 'write',
    input: { ref, session },
    output: z.object({ fence }),
    async run(call, input) {
      const item = await getAccessibleItem(call, input.ref);
      await claimAs(call, item, await lockAgent(call.tx, call.caller.agentId), input.session);
      return { fence: item.fence };
    },
  }),

  next: defineOperation({
    summary:
      'Claim the best runnable item: one assigned to this agent, else the first by rank that is assigned to nobody.',
    callers: ['agent'],
    effect: 'write',
    input: { session },
    output: z.object({ item: itemDetail.nullable().describe('With its `fence`. Null if nothing is runnable.') }),
    async run(call, input) {
      const { tx, caller } = call;
      const project = await call.project();
      lockBoards(tx, [project.id]);
      const [agent, assigned, best] = await Promise.all([
        lockAgent(tx, caller.agentId),
        listAssignedItems(tx, caller.agentId),
        lockBestItems(tx, project.id, 1),
      ]);
      const { meters = null } =
        agent.machineId === null ? {} : await getMachinePlan(tx, agent.machineId, agent.surface);
      const isAtReserve = getReserveEndMs(meters, project.policy, tx.nowMs) !== undefined;
      const item = [...assigned, ...(isAtReserve ? [] : best)].find(
        (candidate) => candidate.projectId === project.id && isRunnable(candidate),
      );
      if (!item) return { item: null };
      await claimAs(call, item, agent, input.session);
      return { item: await getItemDetail(tx, item) };
    },
  }),

  release: defineOperation({
    summary:
      'Give a claim up, or as the owner take it away. The item is available again, and the old fence is refused.',
    callers: ['owner', 'agent'],
    effect: 'write',
    input: { ref, fence: fence.optional() },
    output: itemSummary,
    run: (call, input) =>
      changeItem(call, input.ref, async (item) => {
        const { tx, caller } = call;
        if (caller.kind === 'agent') {
          const speaker = await runAsHolder({ ...call, caller }, item, input.fence);
          await sendItemEvent(tx, item, { type: 'release', reason: `${caller.name} gave it up`, isFailure: true });
          return stopWorking(call, item, speaker);
        }
        if (input.fence !== undefined) requireClaim(item, undefined, input.fence);
        const reason = `${describePrincipal(getPrincipal(tx))} took it back`;
        if (item.status === 'in-progress')
          await sendItemEvent(tx, item, { type: 'release', reason, isFailure: false, haltsHolder: true });
      }),
  }),

  note: defineOperation({
    summary: 'Add a note to an item. From its holder, this counts as progress.',
    callers: ['owner', 'agent'],
    effect: 'write',
    input: { ref, text, fence: fence.optional() },
    output: itemSummary,
    run: (call, input) =>
      changeItem(call, input.ref, async (item) => {
        const { tx, caller } = call;
        if (caller.kind === 'agent') await runAsHolder({ ...call, caller }, item, input.fence);
        await addNoteAsEvidence(tx, item, { kind: 'note', author: getPrincipal(call.tx).name, text: input.text });
      }),
  }),

  report: defineOperation({
    summary: 'Report an `outcome`, which frees the claim for review, or `blocked`, which keeps it and asks the owner.',
    callers: ['agent'],
    effect: 'write',
    input: { ref, fence, kind: z.enum(['outcome', 'blocked']), text },
    output: itemSummary,
    run: (call, input) =>
      changeItem(call, input.ref, async (item) => {
        const speaker = await runAsHolder(call, item, input.fence);
        clearFailedInvitations(call.tx, speaker.agent);
        await sendItemEvent(
          call.tx,
          item,
          input.kind === 'outcome'
            ? { type: 'report-outcome', text: input.text }
            : { type: 'block', question: input.text, source: 'holder' },
        );
        await stopWorking(call, item, speaker);
      }),
  }),
};
