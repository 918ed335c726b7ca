import { expect, test } from 'vitest';
import { defaultPolicy } from '../../../src/domain/projects/policy.ts';
import { createDispatchedTurn, transitionTurn } from '../../../src/domain/turns/state.ts';
import { hour, minute } from '../../support/fleet.ts';

test('a turn that asked for an approval past its process deadline has time to report after the wait', () => {
  const getContext = (nowMs: number) => ({ nowMs, policy: defaultPolicy, principal: { name: 'owner', agentId: null } });
  const contents = { id: 'w', projectId: 1, agentId: 1, sessionId: 's', messageIds: [], backlogIds: [], cursors: {} };
  const timedOutAtMs = 8 * hour + 15 * minute;
  // After an outage, the grace window keeps a turn open past its 2 h.
  const steps = [
    [0, { type: 'start-process' }],
    [8 * hour, { type: 'await-approval', approvalId: 1 }],
    [timedOutAtMs, { type: 'timeout', route: 'stream', isPaused: false, graceEndsAtMs: 0 }],
  ] as const;

  const turn = steps.reduce(
    (state, [nowMs, event]) => transitionTurn(state, event, getContext(nowMs)).state,
    createDispatchedTurn({ ...contents, moreBacklog: false }, 'stream', getContext(0)),
  );

  expect(turn).toMatchObject({ status: 'starting', deadlineAtMs: timedOutAtMs + 5 * minute });
});
