export const platforms = ['telegram', 'slack', 'discord'] as const;

/** The credentials of one bot on one chat platform. Both tokens are secrets. */
export interface Bot {
  readonly platform: (typeof platforms)[number];
  readonly token: string;
  /** Slack's app-level token, for socket mode. */
  readonly appToken?: string | undefined;
  /** Overrides the platform's API URL. */
  readonly apiUrl?: string | undefined;
}

/** A line in a chat, by the platform's own ids. */
export interface ChatPlace {
  /** Unique in its chat. */
  readonly id: string;
  /** The thread or forum topic that it is in, where the platform has one for it. */
  readonly threadId: string | null;
}
