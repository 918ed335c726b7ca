import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toSingleLine } from '../../common/text.ts';
import { landingResults } from '../../protocol/landing.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getAgentRow } from '../agents/queries.ts';
import { longText, nothing, ref, rowId } from '../fields.ts';
import { fence, runAsHolder } from '../items/claim-operations.ts';
import { noteEvent } from '../items/notes.ts';
import { changeItem } from '../items/operations.ts';
import { findLockedItem } from '../items/queries.ts';
import { itemSummary } from '../items/read-operations.ts';
import { formatItemLabel } from '../items/state.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { parkSession } from '../sessions/operations.ts';
import { openLanding, sendLandingEvent, withdrawLanding } from './actor.ts';
import { lockLatestLanding } from './queries.ts';

export const land = defineOperation({
  summary: 'Have an item’s pull request watched until it is merged or closed. The session parks, and is woken then.',
  callers: ['agent'],
  effect: 'write',
  input: { ref, fence, pullRequest: z.string().trim().max(500).describe('Its web address.') },
  output: itemSummary,
  run: (call, input) =>
    changeItem(call, input.ref, async (item) => {
      const { tx, context } = call;
      const speaker = await runAsHolder(call, item, input.fence);
      if (!context.forge)
        throw new WatchbillError(
          'invalid_setting',
          'Watchbill cannot read pull requests, because GITHUB_TOKEN is not set (in .env, WATCHBILL_GITHUB_TOKEN). Report an outcome that names it instead.',
        );
      const named = context.forge.parse(input.pullRequest);
      if (!named)
        throw new WatchbillError(
          'invalid_input',
          '"pullRequest" must be an address such as https://github.com/OWNER/REPOSITORY/pull/12.',
        );
      const pullRequest = `${new URL(input.pullRequest.replace(/^(?!https?:)/i, 'https://')).origin}/${named.owner}/${named.repository}/pull/${named.number}`;

      const earlier = await lockLatestLanding(tx, item);
      if (earlier?.status !== 'open' || earlier.pullRequest !== pullRequest) {
        await withdrawLanding(tx, item);
        await openLanding(tx, item, {
          agentId: speaker.agent.id,
          sessionId: speaker.session.id,
          pullRequest,
        });
        noteEvent(tx, item.id, `landing through ${pullRequest}`);
      }
      await parkSession(tx, speaker.agent, speaker.session, `the landing of ${pullRequest}`, null);
    }),
});

export const landed = defineOperation({
  summary: 'Report what came of a job in a repository. A repeat changes nothing.',
  callers: ['machine'],
  effect: 'write',
  input: {
    id: rowId,
    ref,
    result: z.enum(landingResults),
    why: z.string().max(2_000),
    output: longText,
    commit: z.string().max(64).nullable(),
  },
  output: nothing,
  async run({ tx, caller }, { id, ref, result, why, output, commit }) {
    const item = await findLockedItem(tx, ref);
    const landing = item && (await lockLatestLanding(tx, item));
    if (!item || landing?.id !== id) return {};
    const agent = await getAgentRow(tx, landing.agentId);
    if (agent.machineId !== caller.machineId) return {};
    // A removed agent's --repo and --check went with it, so waiting would not help.
    const isOrphaned = result === 'held' && agent.removedAtMs !== null;
    if (landing.needsTidying && (result === 'tidied' || result === 'stranded' || isOrphaned)) {
      await sendLandingEvent(tx, landing, { type: 'remove-worktree' });
      if (why && !isOrphaned) noteEvent(tx, item.id, why);
      if (result === 'stranded')
        await createOwnerNotice(tx, {
          projectId: item.projectId,
          kind: 'attention',
          cause: 'not-landed',
          onceKey: `stranded/${id}`,
          itemId: item.id,
          text: `${formatItemLabel(item)} has landed, but not all of its work: ${why}`,
        });
    }
    if (landing.status !== 'open' || landing.pullRequest !== null) return {};

    if (result === 'landed') {
      if (why) noteEvent(tx, item.id, why);
      await sendLandingEvent(tx, landing, { type: 'merge', commit });
    } else if (result === 'failed') {
      await sendLandingEvent(tx, landing, { type: 'fail', reason: toSingleLine(why, 500), output });
    } else if (isOrphaned) {
      await sendLandingEvent(tx, landing, {
        type: 'fail',
        reason: `${agent.name} was removed first. Its work is in the worktree.`,
        output: '',
      });
    } else if (result === 'held') {
      const text = `${formatItemLabel(item)} cannot land, and is tried again each minute: ${why}`;
      await createOwnerNotice(tx, {
        projectId: item.projectId,
        kind: 'attention',
        cause: 'landing-held',
        onceKey: `held/${id}`,
        itemId: item.id,
        text,
      });
    }
    return {};
  },
});
