import type { Api } from '../../src/client.ts';
import { startTelegram } from '../support/chats/telegram.ts';
import { startGitHub } from '../support/github.ts';
import { startReceiver } from '../support/web.ts';
import type { Replacements } from './placeholders.ts';

export type Services = Awaited<ReturnType<typeof startServices>>;

/** Starts the external services that the recorded database refers to. `statusByPath` makes a webhook path fail. */
export async function startServices(statusByPath: Record<string, number> = {}) {
  const [webhook, telegram, github] = await Promise.all([
    startReceiver(({ path }) => ({ status: statusByPath[path] ?? 200, body: { event: 'message' } })),
    startTelegram(),
    startGitHub(),
  ]);
  const placeholders: Replacements = [
    [new URL(webhook.url).host, 'webhook.invalid'],
    [new URL(telegram.service.url).host, 'telegram.invalid'],
  ];
  return { webhook, telegram, github, placeholders };
}

export function callOperation(api: Api, operation: string, input: object) {
  const [group, method] = operation.split('.');
  return api[group][method](input);
}

/** Returns `api` with `project` added to the input of every operation. */
export function scopeToProject(api: Api, project: string): Api {
  const createGroup = (group: string) =>
    new Proxy({}, { get: (_, method: string) => (input: object) => api[group][method]({ project, ...input }) });
  return new Proxy(api, { get: (_, group: string) => createGroup(group) });
}

export const getChannel = async (owner: Api, channelId: string) =>
  (await owner.channels.list()).channels.find(({ id }) => id === channelId);
