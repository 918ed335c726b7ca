import type { HostChannel, Parcel, SendParcel, SendResult, Target } from '../../domain/notices/parcel.ts';
import { sendPostRequest } from '../post.ts';
import { createDiscordBotRequest, createDiscordWebhookRequest } from './discord.ts';
import { callHost } from './host.ts';
import { createNtfyRequest } from './ntfy.ts';
import { classifyResponse, type Exchange } from './response.ts';
import { createSlackBotRequest, createSlackWebhookRequest } from './slack.ts';
import { createTelegramBotRequest, createTelegramRequest } from './telegram.ts';
import { createWebhookRequest } from './webhook.ts';

const botRequestFactories = {
  telegram: createTelegramBotRequest,
  slack: createSlackBotRequest,
  discord: createDiscordBotRequest,
};

type Service = Exclude<Target, { kind: 'host' }>;

export function createSender(hostChannels: Readonly<Record<string, HostChannel>> = {}): SendParcel {
  const channelsByName = new Map(Object.entries(hostChannels));
  return (target, parcel) =>
    target.kind === 'host' ? callHost(channelsByName.get(target.name), parcel) : sendParcel(target, parcel);
}

export async function sendParcel(target: Service, parcel: Parcel): Promise<SendResult> {
  // Both attempts share one timeout.
  const startedAtMs = Date.now();
  const result = await attemptDelivery(target, parcel, startedAtMs);
  // A thread can be deleted, closed or locked while its parent chat still accepts messages.
  const shouldRetryWithoutThread = result.kind === 'refused' && parcel.replyTo !== undefined;
  return shouldRetryWithoutThread ? attemptDelivery(target, { ...parcel, replyTo: undefined }, startedAtMs) : result;
}

async function attemptDelivery(target: Service, parcel: Parcel, startedAtMs: number): Promise<SendResult> {
  let exchange: Exchange;
  try {
    exchange = createExchange(target, parcel);
    // Throws on an invalid URL or header, which `sendPostRequest` would report as a retryable outage.
    new Request(exchange.request.url, { headers: { ...exchange.request.headers } });
  } catch {
    // The error is dropped because it quotes the URL or the token.
    return { kind: 'refused', cause: 'malformed URL, token or secret; correct it and add the channel again' };
  }
  return classifyResponse(await sendPostRequest(exchange.request, startedAtMs), exchange);
}

function createExchange(target: Service, parcel: Parcel): Exchange {
  switch (target.kind) {
    case 'webhook':
      return createWebhookRequest(target, parcel);
    case 'slack':
      return createSlackWebhookRequest(target, parcel);
    case 'discord':
      return createDiscordWebhookRequest(target, parcel);
    case 'telegram':
      return createTelegramRequest(target, parcel);
    case 'ntfy':
      return createNtfyRequest(target, parcel);
    case 'bot':
      return botRequestFactories[target.platform](target, parcel);
  }
}
