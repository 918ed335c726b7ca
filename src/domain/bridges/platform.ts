import type { Bot, ChatPlace } from '../notices/bot.ts';

/** A message received in a chat that the bot can read. */
export interface ChatLine extends ChatPlace {
  /** The channel, group or private chat. For a message in a thread, the thread's parent chat. */
  readonly chatId: string;
  /** The id of the message that this one replies to. In a Slack thread, the thread's first message. */
  readonly replyToId: string | null;
  readonly userId: string;
  /** True if the author is any bot, including this one. */
  readonly isBot: boolean;
  /** The displayed text, without platform markup or a leading mention of this bot. */
  readonly text: string;
  /** Whether the message had a file, image or audio attachment. Attachments are not forwarded. */
  readonly hasFiles: boolean;
}

/** A press of a button on one of the bot's messages. */
export interface ButtonPress {
  readonly chatId: string;
  readonly userId: string;
  /** The button's `value`. Untrusted, since a client can send any. */
  readonly value: string;
}

export interface PressResult {
  /** Replaces the message's text, and its buttons are removed. */
  readonly editedText?: string;
  /** Why the press changed nothing. It is shown only to the user who pressed. */
  readonly warning?: string;
}

/** Backfill filter: the bound chats, and the earliest message time to fetch. */
export interface ChatFilter {
  readonly chatIds: readonly string[];
  readonly sinceMs: number;
}

export interface BotIdentity {
  readonly id: string;
  readonly name: string;
  /** Remaining setup steps on the platform, each with its remedy. */
  readonly warnings: readonly string[];
}

/** Chat platform adapters. Implementations must keep tokens out of errors and logs. */
export interface Platforms {
  /** Validates the credentials. Throws a WatchbillError that names the remedy if the bot is unusable. */
  check(bot: Bot): Promise<BotIdentity>;
  /**
   * Keeps the bot's connection open until `signal` aborts, without needing a public address. Rejects on failure, and
   * the caller retries. `onLine` is idempotent, resolves once the message is stored, and is called in order within a
   * chat. On a platform that does not redeliver missed messages, those matching `interest` are backfilled.
   * `onPress` is idempotent too.
   */
  listen(
    bot: Bot,
    onLine: (line: ChatLine) => Promise<void>,
    signal: AbortSignal,
    interest?: () => Promise<ChatFilter>,
    onPress?: (press: ButtonPress) => Promise<PressResult>,
  ): Promise<void>;
}
