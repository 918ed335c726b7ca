import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { createWebhookSecret } from '../agents/profile.ts';
import { botsChanged } from '../bridges/bots.ts';
import { unbindChat } from '../bridges/queries.ts';
import { id, label, secret, time, webhookUrl } from '../fields.ts';
import { listProjects } from '../projects/queries.ts';
import { type Channel, deleteChannel, insertChannel, listChannels, lockChannel, updateChannel } from './channels.ts';
import { listDeliveries, queueDelivery, sendDeliveryEvent } from './deliveries.ts';
import { noticeKind } from './operations.ts';
import type { Target } from './parcel.ts';
import { openNotices } from './queries.ts';
import { quietHoursPattern } from './timing.ts';

const kind = z.enum(['webhook', 'slack', 'discord', 'telegram', 'ntfy', 'host']);

const addInput = z.object({
  kind,
  url: webhookUrl
    .optional()
    .describe('The webhook’s or the ntfy topic’s URL. For telegram, a Bot API server of your own.'),
  token: secret.optional().describe('For telegram, and for a protected ntfy topic.'),
  chatId: label.optional().describe('For telegram.'),
  name: label.optional().describe('For host: its key in the library’s option `channels`.'),
  kinds: z.array(noticeKind).min(1).max(2).default(['outcome', 'attention']).describe('The notices that it gets.'),
  quietHours: z.string().trim().regex(quietHoursPattern, 'must look like 22:00-07:00').optional(),
  timeZone: label
    .refine(isTimeZone, 'must be a time zone such as Europe/Berlin')
    .default('UTC')
    .describe('Of the quiet hours.'),
});

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

function resolveTarget({ kind, url, token, chatId, name }: z.output<typeof addInput>): Target {
  const required = (value: string | undefined, field: string): string => {
    if (value === undefined) throw new WatchbillError('invalid_input', `A ${kind} channel needs "${field}".`);
    return value;
  };
  if (kind === 'telegram')
    return { kind, token: required(token, 'token'), chatId: required(chatId, 'chatId'), apiUrl: url };
  if (kind === 'host') return { kind, name: required(name, 'name') };
  if (kind === 'ntfy') return { kind, url: required(url, 'url'), token };
  if (token !== undefined)
    throw new WatchbillError('invalid_input', `A ${kind} channel takes no "token"; its URL is all that it needs.`);
  return kind === 'webhook'
    ? { kind, url: required(url, 'url'), secret: createWebhookSecret() }
    : { kind, url: required(url, 'url') };
}

function describeTarget(target: Target): string {
  if (target.kind === 'host') return target.name;
  return 'chatId' in target ? `chat ${target.chatId}` : new URL(target.url).host;
}

function getChannelSecret({ target }: Channel): { secret?: string } {
  return target.kind === 'webhook' ? { secret: target.secret } : {};
}

async function getChannel(tx: Transaction, channelId: string): Promise<Channel> {
  const channel = await lockChannel(tx, channelId);
  if (!channel)
    throw new WatchbillError('not_found', `There is no channel "${channelId}". See \`watchbill channel list\`.`);
  return channel;
}

export const channels = {
  add: defineOperation({
    summary:
      'Send notices somewhere, from every project unless one is named. It starts with one digest of those still open.',
    callers: ['owner'],
    effect: 'write',
    input: addInput.shape,
    output: z.object({
      id,
      secret: z.string().optional().describe('Verifies a webhook’s signatures. Shown only now.'),
    }),
    async run(call, input) {
      const { tx } = call;
      const settings = {
        ...input,
        projectId: await call.scope(),
        target: resolveTarget(input),
        quietHours: input.quietHours ?? null,
      };
      const [channel, earlier] = await Promise.all([
        insertChannel(tx, settings),
        openNotices(tx, settings.projectId, input.kinds),
      ]);
      if (earlier.length > 0) queueDelivery(tx, channel.id, earlier);
      return { id: channel.id, ...getChannelSecret(channel) };
    },
    secrets: {
      fields: ['secret'],
      reissue: async ({ tx }, stored) => getChannelSecret(await getChannel(tx, stored.id)),
    },
  }),

  list: defineOperation({
    summary: 'List the channels and their trouble, without their URLs or tokens.',
    callers: ['owner'],
    effect: 'read',
    input: {},
    output: z.object({
      channels: z.array(
        z.object({
          id,
          kind: z.enum([...kind.options, 'bot']),
          where: z.string().describe('A URL’s host, a chat, or the name of a host’s function.'),
          project: z.string().nullable(),
          kinds: z.array(noticeKind),
          quietHours: z.string().nullable(),
          waiting: z.int(),
          deadLetters: z.int(),
          lastError: z.string().nullable(),
          nextAttemptAt: time.nullable(),
        }),
      ),
    }),
    async run({ tx }) {
      const [rows, projects] = await Promise.all([listChannels(tx), listProjects(tx)]);
      return {
        channels: rows.map(
          ({ id, target, projectId, kinds, quietHours, timeZone, waiting, deadLetters, lastError, heldUntilMs }) => ({
            id,
            kind: target.kind,
            where: describeTarget(target),
            project: projects.find((project) => project.id === projectId)?.name ?? null,
            kinds: [...kinds],
            quietHours: quietHours && `${quietHours} ${timeZone}`,
            waiting,
            deadLetters,
            lastError,
            nextAttemptAt: waiting > 0 ? toIsoTimestamp(heldUntilMs ?? tx.nowMs) : null,
          }),
        ),
      };
    },
  }),

  retry: defineOperation({
    summary: 'Send a channel’s dead letters again, and end its backoff.',
    callers: ['owner'],
    effect: 'write',
    input: { id },
    output: z.object({ deadLetters: z.int().describe('How many were queued again.') }),
    async run({ tx }, input) {
      const channel = await getChannel(tx, input.id);
      // With no failures, a hold means an attempt in flight or the service's rate limit.
      if (channel.failures > 0)
        updateChannel(tx, channel, { heldUntilMs: tx.nowMs, failures: 0, failingSinceMs: null });
      const deadLetters = await listDeliveries(tx, channel, 'dead');
      for (const delivery of deadLetters) await sendDeliveryEvent(tx, delivery, { type: 'retry' });
      return { deadLetters: deadLetters.length };
    },
  }),

  remove: defineOperation({
    summary: 'Remove a channel. What it had not delivered stays in the inbox.',
    callers: ['owner'],
    effect: 'write',
    input: { id },
    output: z.object({ id }),
    async run({ tx }, input) {
      await unbindChat(tx, input.id);
      const channel = await getChannel(tx, input.id);
      tx.announce(botsChanged, '');
      deleteChannel(tx, channel);
      return { id: channel.id };
    },
  }),
};
