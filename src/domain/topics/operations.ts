import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import { toUnannotatedResult } from '../../protocol/guarded-topics.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { getNextCursor, newestFirstPageInput, next, time } from '../fields.ts';
import { createItem, newItem } from '../items/operations.ts';
import { getItemsById } from '../items/queries.ts';
import { grades } from '../titles/resemblance.ts';
import { toTitleKey } from '../titles/title.ts';
import { getTopicByName, linkItem, listTopics, markTopicCovered, markTopicOpen, type Topic } from './queries.ts';
import { recordRun } from './record.ts';

const name = z
  .string()
  .max(500)
  .overwrite((inputText) => toSingleLine(inputText, Number.POSITIVE_INFINITY))
  .min(1, 'must not be empty')
  // The key must fit in a PostgreSQL index entry.
  .refine((inputText) => Buffer.byteLength(toTitleKey(inputText)) <= 2_000, 'is too long for a name');

const topicOutput = z.object({
  name: z.string(),
  domain: z.string(),
  times: z.int(),
  covered: z.boolean(),
  coveredAt: time.nullable(),
  sameAs: z.string().nullable().describe('The topic that it took its count and its covered mark from.'),
  item: z.string().nullable().describe('The item that it was promoted to.'),
  firstSurfacedAt: time,
  lastSurfacedAt: time,
});

function describeTopic({ name, domain, times, sameAs, coveredAtMs, ...topic }: Topic): z.output<typeof topicOutput> {
  const surfaced = {
    firstSurfacedAt: toIsoTimestamp(topic.firstSurfacedAtMs),
    lastSurfacedAt: toIsoTimestamp(topic.lastSurfacedAtMs),
  };
  return {
    name,
    domain,
    times,
    covered: coveredAtMs !== null,
    coveredAt: toIsoTimestamp(coveredAtMs),
    sameAs,
    item: formatItemRef(topic.itemId),
    ...surfaced,
  };
}

async function markTopic(
  call: Call,
  inputText: string,
  change: (tx: Transaction, id: number) => void,
): Promise<z.output<typeof topicOutput>> {
  const project = await call.project();
  change(call.tx, (await getTopicByName(call.tx, project.id, inputText)).id);
  return describeTopic(await getTopicByName(call.tx, project.id, inputText));
}

export const topics = {
  record: defineOperation({
    summary: 'Record what a discovery run surfaced, and learn which topics were seen or covered before.',
    callers: ['owner', 'agent'],
    effect: 'write',
    input: {
      run: z.string().min(1).max(256).describe('Names the run. Recording it again changes nothing.'),
      topics: z
        .array(
          z.object({
            name,
            domain: z
              .string()
              .trim()
              .max(200)
              .nullish()
              .transform((inputText) => inputText ?? ''),
          }),
        )
        .max(1_000),
      dryRun: z.boolean().default(false).describe('Annotate, and write nothing.'),
    },
    output: z.object({
      topics: z.array(
        z.object({
          name: z.string(),
          times: z.int().describe('Counting this run. 0 if the queue is off.'),
          covered: z.boolean(),
          coveredAt: time.nullable(),
          match: z.object({ name: z.string(), grade: z.enum(grades) }).nullable(),
        }),
      ),
      repeated: z.boolean().describe('This run was recorded before, so nothing changed.'),
    }),
    async run(call, { run, topics, dryRun }) {
      if (!call.context.topicsOn) return toUnannotatedResult(topics);
      const recorded = await recordRun(call.tx, (await call.project()).id, { run, topics, isDry: dryRun });
      return { topics: recorded.topics, repeated: recorded.isRepeat };
    },
  }),

  list: defineOperation({
    summary: 'List the topics, newest first.',
    callers: ['owner', 'agent'],
    effect: 'read',
    input: {
      covered: z.boolean().optional().describe('Only those that are, or are not, covered.'),
      ...newestFirstPageInput,
    },
    output: z.object({ topics: z.array(topicOutput), next }),
    async run(call, { covered, after, limit }) {
      const rows = await listTopics(call.tx, (await call.project()).id, covered, after, limit);
      return { topics: rows.map(describeTopic), next: getNextCursor(rows, limit, ({ id }) => String(id)) };
    },
  }),

  cover: defineOperation({
    summary: 'Mark a topic as dealt with. A later rewording of it is born covered.',
    callers: ['owner'],
    effect: 'write',
    input: { name },
    output: topicOutput,
    run: (call, input) => markTopic(call, input.name, markTopicCovered),
  }),

  uncover: defineOperation({
    summary: 'Take a topic’s covered mark away.',
    callers: ['owner'],
    effect: 'write',
    input: { name },
    output: topicOutput,
    run: (call, input) => markTopic(call, input.name, markTopicOpen),
  }),

  promote: defineOperation({
    summary: 'Make an item of a topic, which is covered when that is done.',
    callers: ['owner'],
    effect: 'write',
    input: { name, ...newItem.input.partial().shape },
    output: newItem.output,
    async run(call, input) {
      const { tx } = call;
      const project = await call.project();
      lockBoards(tx, [project.id]);
      const topic = await getTopicByName(tx, project.id, input.name);
      const [linkedItem] = await getItemsById(tx, topic.itemId === null ? [] : [topic.itemId]);
      if (linkedItem && linkedItem.status !== 'cancelled') {
        const remedy = linkedItem.status === 'done' ? 'Uncover it' : 'Cancel that';
        throw new WatchbillError(
          'conflict',
          `That topic is ${formatItemRef(linkedItem.id)} already. ${remedy} to promote it again.`,
        );
      }
      const { id, ...created } = await createItem(call, { ...input, title: input.title ?? topic.name });
      linkItem(tx, topic.id, id);
      return created;
    },
  }),
};
