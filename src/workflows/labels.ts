import { defineSearchAttributeKey, type SearchAttributePair } from '@temporalio/common';
import type { WorkflowLabels } from '../activities/timers.ts';

export const keywordAttributeNames = {
  project: 'WatchbillProject',
  room: 'WatchbillRoom',
  state: 'WatchbillState',
  holder: 'WatchbillHolder',
} as const satisfies Partial<Record<keyof WorkflowLabels, string>>;

export const deadlineAttribute = defineSearchAttributeKey('WatchbillDeadline', 'DATETIME');

export function toKeywordAttributes(labels: WorkflowLabels): SearchAttributePair[] {
  const values: Readonly<Record<string, string | undefined>> = { ...labels };
  return Object.entries(keywordAttributeNames).flatMap(([label, name]) => {
    const value = values[label];
    return value === undefined ? [] : [{ key: defineSearchAttributeKey(name, 'KEYWORD'), value }];
  });
}

export function toDeadlineAttributes({ deadline }: WorkflowLabels): SearchAttributePair[] {
  return deadline === undefined ? [] : [{ key: deadlineAttribute, value: new Date(deadline) }];
}
