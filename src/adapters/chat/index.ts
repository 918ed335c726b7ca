import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import type { BotIdentity, ChatFilter, Platforms } from '../../domain/bridges/platform.ts';
import type { Bot } from '../../domain/notices/bot.ts';
import type { Connector, LineHandler, PressHandler } from './connector.ts';

const connectorLoaders: Readonly<Record<Bot['platform'], () => Promise<Connector>>> = {
  telegram: () => import('./telegram.ts'),
  slack: () => import('./slack.ts'),
  discord: () => import('./discord.ts'),
};

export const platforms: Platforms = {
  check: (bot: Bot): Promise<BotIdentity> => callConnector(bot, (connector) => connector.checkBot(bot)),
  listen: (
    bot: Bot,
    onLine: LineHandler,
    signal: AbortSignal,
    getInterest?: () => Promise<ChatFilter>,
    onPress: PressHandler = async () => ({}),
  ): Promise<void> =>
    callConnector(bot, async (connector) => {
      const handleLine: LineHandler = async (line) => {
        if (line.text !== '' || line.hasFiles) await onLine(line);
      };
      try {
        if (!signal.aborted) await connector.receiveMessages(bot, handleLine, onPress, signal, getInterest);
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    }),
};

/** Loads the connector for `bot.platform`, and redacts the bot's tokens from any error of `callback`. */
async function callConnector<Result>(bot: Bot, callback: (connector: Connector) => Promise<Result>): Promise<Result> {
  const tokens = [bot.token, bot.appToken].filter((token) => token !== undefined);
  // Any other character would change the request URL, or appear percent-encoded in an error and escape redaction.
  if (!tokens.every((token) => /^[\w:.-]+$/.test(token))) {
    throw new WatchbillError(
      'invalid_input',
      'A token is empty, or has a space or another stray character. Copy it again.',
    );
  }
  try {
    return await callback(await connectorLoaders[bot.platform]());
  } catch (error) {
    // The new error has no `cause`: a library's error carries its request, and a service may echo the token.
    throw new WatchbillError(
      error instanceof WatchbillError ? error.code : 'unhealthy',
      tokens.reduce((message, token) => message.replaceAll(token, '[token]'), getErrorMessage(error)),
    );
  }
}
