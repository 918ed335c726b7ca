import { expect, test } from 'vitest';
import { createOpenItem, type Item, type ItemEvent, transitionItem } from '../../../src/domain/items/state.ts';
import { defaultPolicy } from '../../../src/domain/projects/policy.ts';

function applyAs(agentId: number | null, item: Item, event: ItemEvent): Item {
  return transitionItem(item, event, { nowMs: 0, policy: defaultPolicy, principal: { name: 'a', agentId } }).state;
}

test.each([
  [{ type: 'finish', status: 'done' }, 'done'],
  [{ type: 'finish', status: 'cancelled' }, 'cancelled'],
  [{ type: 'reopen' }, 'open'],
] as const)('transitionItem refuses %o only from an agent that claimed the item', (event, expectedStatus) => {
  const content = { title: 'Task', body: '', priority: 1, accept: null, documentIds: [], frozen: false };
  const claim = { type: 'claim', agent: { id: 1, name: 'a' }, sessionId: 'ses_1' } as const;
  const claimed = applyAs(1, createOpenItem(1, content, 'owner', 0), claim);
  const item = applyAs(1, claimed, { type: 'report-outcome', text: 'Done.' });

  expect(() => applyAs(1, item, event)).toThrow('no agent reviews its own work');
  expect(applyAs(1, item, { ...event, isAutomatic: true }).status).toBe(expectedStatus);
  expect(applyAs(2, item, event).status).toBe(expectedStatus);
  expect(applyAs(null, item, event).status).toBe(expectedStatus);
});
