import type { APIRole, GatewayDispatchPayload } from 'discord-api-types/v10';

export interface Channel {
  readonly id: string;
  readonly type: number;
  readonly name?: string | null;
  readonly parent_id?: string | null;
  readonly thread_metadata?: { readonly archived: boolean };
}

// Announcement, public and private threads.
const threadTypes: ReadonlySet<number> = new Set([10, 11, 12]);

/** Returns null unless `channel` is a thread: any other channel's `parent_id` is its category. */
export function getThreadParentId(channel: Channel | undefined): string | null {
  return channel && threadTypes.has(channel.type) ? (channel.parent_id ?? null) : null;
}

/** The channels, active threads and roles that one gateway session has reported. */
export class SessionCache {
  readonly channels: Map<string, Channel> = new Map();
  readonly roles: Map<string, APIRole> = new Map();
  readonly botUserId: string;
  readonly #pendingGuildIds: Set<string>;
  readonly #guildsLoaded: PromiseWithResolvers<void> = Promise.withResolvers();

  constructor(botUserId: string, guildIds: readonly string[]) {
    this.botUserId = botUserId;
    this.#pendingGuildIds = new Set(guildIds);
  }

  applyDispatch({ t: type, d: data }: GatewayDispatchPayload): void {
    if (type === 'GUILD_CREATE' && !data.unavailable) {
      for (const channel of [...data.channels, ...data.threads]) this.setChannel(channel);
      for (const role of data.roles) this.roles.set(role.id, role);
    }
    if (type === 'GUILD_CREATE' || type === 'GUILD_DELETE') this.#pendingGuildIds.delete(data.id);
    if (type === 'CHANNEL_CREATE' || type === 'CHANNEL_UPDATE' || type === 'THREAD_CREATE' || type === 'THREAD_UPDATE')
      this.setChannel(data);
    if (type === 'THREAD_LIST_SYNC') for (const thread of data.threads) this.setChannel(thread);
    if (type === 'CHANNEL_DELETE' || type === 'THREAD_DELETE') this.channels.delete(data.id);
    if (type === 'GUILD_ROLE_CREATE' || type === 'GUILD_ROLE_UPDATE') this.roles.set(data.role.id, data.role);
    if (type === 'GUILD_ROLE_DELETE') this.roles.delete(data.role_id);
    if (this.#pendingGuildIds.size === 0) this.#guildsLoaded.resolve();
  }

  setChannel({ id, type, name, parent_id, thread_metadata }: Channel): void {
    if (thread_metadata?.archived) this.channels.delete(id);
    else this.channels.set(id, { id, type, name, parent_id });
  }

  getThreadIds(parentIds: readonly string[]): string[] {
    const threads = this.channels.values().filter((channel) => parentIds.includes(getThreadParentId(channel) ?? ''));
    return threads.map(({ id }) => id).toArray();
  }

  /** Resolves when every guild of READY has been reported, after `timeoutMs`, or when `signal` aborts. */
  async waitForGuilds(timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const stopWaiting = (): void => this.#guildsLoaded.resolve();
    const timer = setTimeout(stopWaiting, timeoutMs);
    signal.addEventListener('abort', stopWaiting);
    await this.#guildsLoaded.promise;
    clearTimeout(timer);
    signal.removeEventListener('abort', stopWaiting);
  }
}
