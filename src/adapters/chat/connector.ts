import type { BotIdentity, ButtonPress, ChatFilter, ChatLine, PressResult } from '../../domain/bridges/platform.ts';
import type { Bot } from '../../domain/notices/bot.ts';

/** Resolves once `line` is stored. A connector acknowledges a message to its platform only after that. */
export type LineHandler = (line: ChatLine) => Promise<void>;

/** Resolves once the decision is stored. */
export type PressHandler = (press: ButtonPress) => Promise<PressResult>;

/** The exports of one platform's module. */
export interface Connector {
  checkBot(bot: Bot): Promise<BotIdentity>;
  /** Runs until `signal` aborts or the connection fails. */
  receiveMessages(
    bot: Bot,
    onLine: LineHandler,
    onPress: PressHandler,
    signal: AbortSignal,
    getInterest?: () => Promise<ChatFilter>,
  ): Promise<void>;
}
