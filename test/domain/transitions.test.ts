import { describe, expect, test } from 'vitest';
import { stateGraphs } from '../../scripts/actor-models.ts';

// In these statuses the actor is finished or another actor holds the deadline: see the `waits` view.
const statusesWithoutDeadline = {
  Question: ['answered', 'withdrawn'],
  Approval: ['answered', 'denied', 'expired', 'granted', 'open', 'revoked', 'used', 'withdrawn'],
  Request: ['answered', 'cancelled', 'completed', 'expired', 'unanswered'],
  Turn: ['cancelled', 'completed', 'failed', 'merged', 'stopped', 'timed-out'],
  Election: ['answered', 'dismissed', 'escalated'],
  Session: ['ended', 'live', 'terminated'],
  Item: ['cancelled', 'done', 'in-progress', 'in-review', 'open'],
  Landing: ['failed', 'landed', 'withdrawn'],
  Launch: ['cancelled', 'expired', 'failed', 'outcome-unknown', 'succeeded'],
  Delivery: ['dead', 'sent', 'withdrawn'],
  Obligation: ['resolved'],
  'Chief run': ['failed', 'succeeded', 'superseded'],
};

describe.each(Object.entries(stateGraphs))('the transition of %s, over every reachable state', (name, { steps }) => {
  const accepted = steps.flatMap(({ outcome, ...step }) => ('after' in outcome ? [{ ...step, ...outcome }] : []));
  const refused = steps.flatMap(({ outcome, ...step }) => ('error' in outcome ? [{ ...step, ...outcome }] : []));

  test('refuses an event with a conflict that names the status', () => {
    expect(refused).not.toEqual([]);
    for (const { before, error } of refused) {
      expect(error.code).toBe('conflict');
      expect(error.message.replaceAll('-', ' ')).toContain(`is ${before.status.replaceAll('-', ' ')},`);
    }
  });

  test('sets a deadline in every status that waits', () => {
    const statuses = accepted.filter(({ after }) => after.deadlineAtMs === null).map(({ after }) => after.status);
    expect([...new Set(statuses)].sort()).toEqual(statusesWithoutDeadline[name]);
  });

  test('accepts at least one sample of each event type', () => {
    const getTypes = (some) => new Set(some.map(({ eventType }) => eventType));
    expect(getTypes(accepted)).toEqual(getTypes(steps));
  });

  const timeouts = steps.filter(({ eventType }) => eventType === 'timeout');
  if (timeouts.length > 0)
    test('clears or postpones the deadline on every timeout', () => {
      const isStuck = ({ outcome, nowMs }) => 'error' in outcome || (outcome.after.deadlineAtMs ?? Infinity) <= nowMs;
      expect(timeouts.filter(isStuck)).toEqual([]);
    });
});
