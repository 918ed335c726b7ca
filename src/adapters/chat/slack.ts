import { setTimeout as sleep } from 'node:timers/promises';
import { type Logger, LogLevel, SocketModeClient } from '@slack/socket-mode';
import { getGlobalDispatcher } from 'undici';
import { z } from 'zod';
import { getErrorMessage } from '../../common/errors.ts';
import type { BotIdentity } from '../../domain/bridges/platform.ts';
import type { Bot } from '../../domain/notices/bot.ts';
import { slackScopes } from '../../protocol/chat-setup.ts';
import { getApiUrl } from '../channels/bot-api.ts';
import { parseBody } from '../channels/response.ts';
import {
  createSlackApiRequest,
  formatSlackApproval,
  invalidTokenCause,
  transientErrorStatuses,
} from '../channels/slack.ts';
import { sendPostRequest } from '../post.ts';
import type { LineHandler, PressHandler } from './connector.ts';
import { createOutageError, createRejectionError } from './errors.ts';
import { requestTimeoutMs } from './fetch-json.ts';
import { type Envelope, parseEnvelope } from './slack-message.ts';
import { TaskQueue } from './task-queue.ts';

const responseSchema = z.object({
  ok: z.boolean(),
  error: z.string().optional(),
  user_id: z.string().default(''),
  user: z.string().default(''),
  bot_id: z.string().optional(),
});

const helloTimeoutMs = 30_000;
const reconnectDelayMs = 500;
const invalidAppTokenCause =
  'the app-level token is missing or wrong; make an xapp- token with connections:write under Basic Information';

const discardLog = (): void => undefined;
/** The client logs to the console by default. Its failures also reject `start` or close the socket. */
const nullLogger: Logger = {
  debug: discardLog,
  info: discardLog,
  warn: discardLog,
  error: discardLog,
  setLevel: discardLog,
  setName: discardLog,
  getLevel: () => LogLevel.ERROR,
};

async function callMethod(
  bot: Bot,
  method: string,
  rejectionCause: string,
): Promise<z.infer<typeof responseSchema> & { headers: Headers }> {
  const response = await sendPostRequest(createSlackApiRequest(bot, method));
  if (response.kind === 'unreachable') throw createOutageError('Slack', response.cause);
  const body = parseBody(responseSchema, response);
  if (body === undefined || transientErrorStatuses.has(body.error))
    throw createOutageError('Slack', `HTTP ${transientErrorStatuses.get(body?.error) ?? response.status}`);
  if (!body.ok) throw createRejectionError('Slack', rejectionCause);
  return { ...body, headers: response.headers };
}

function getAppToken({ appToken }: Bot): string {
  if (appToken === undefined) throw createRejectionError('Slack', invalidAppTokenCause);
  return appToken;
}

export async function checkBot(bot: Bot): Promise<BotIdentity> {
  const appToken = getAppToken(bot);
  const identity = await callMethod(bot, 'auth.test', invalidTokenCause);
  if (identity.bot_id === undefined)
    throw createRejectionError('Slack', 'that is a user token; copy the xoxb- token from OAuth & Permissions');
  await callMethod({ ...bot, token: appToken }, 'apps.connections.open', invalidAppTokenCause);
  const grantedScopes = identity.headers.get('x-oauth-scopes')?.split(/\s*,\s*/);
  const missingScopes = slackScopes.filter((scope) => grantedScopes?.includes(scope) === false);
  const warning = `The app lacks ${missingScopes.join(', ')}. Add that under OAuth & Permissions, and reinstall the app.`;
  return { id: identity.user_id, name: identity.user, warnings: missingScopes.length > 0 ? [warning] : [] };
}

export async function receiveMessages(
  bot: Bot,
  onLine: LineHandler,
  onPress: PressHandler,
  signal: AbortSignal,
): Promise<void> {
  const { user_id: botUserId } = await callMethod(bot, 'auth.test', invalidTokenCause);
  const handleEnvelope = async (envelope: Envelope): Promise<void> => {
    if (envelope.type === 'interactive') return handlePress(bot, envelope, onPress);
    const line = parseEnvelope(envelope, botUserId);
    if (line) await onLine(line);
    // Slack redelivers an unacknowledged event, so a failed `ack` loses nothing.
    await envelope.ack().catch(() => undefined);
  };
  // Slack closes a healthy socket every few hours.
  while (!signal.aborted) {
    await runSocket(bot, handleEnvelope, signal);
    await sleep(reconnectDelayMs, undefined, { signal });
  }
}

/** A failed response is ignored: the decision does not depend on it, and another press repeats the edit. */
async function handlePress(bot: Bot, { body }: Envelope, onPress: PressHandler): Promise<void> {
  const { channel_id: channel, message_ts: ts } = body.container ?? {};
  const [user, value] = [body.user?.id, body.actions?.[0]?.value];
  if (channel === undefined || user === undefined || value === undefined) return;
  const { editedText, warning } = await onPress({ chatId: channel, userId: user, value });
  if (editedText !== undefined)
    await sendPostRequest(
      createSlackApiRequest(bot, 'chat.update', { channel, ts, ...formatSlackApproval(editedText, []) }),
    );
  if (warning !== undefined)
    await sendPostRequest(createSlackApiRequest(bot, 'chat.postEphemeral', { channel, user, text: warning }));
}

/** Resolves when an established socket closes. Rejects if it cannot connect, or if `onEnvelope` rejects. */
async function runSocket(
  bot: Bot,
  onEnvelope: (envelope: Envelope) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const client = new SocketModeClient({
    appToken: getAppToken(bot),
    // A failed automatic reconnection is an unhandled rejection, which would terminate the process.
    autoReconnectEnabled: false,
    // By default the client creates its own dispatcher, which ignores the process's proxy settings.
    dispatcher: getGlobalDispatcher(),
    logger: nullLogger,
    clientOptions: {
      slackApiUrl: `${getApiUrl(bot)}/`,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      timeout: requestTimeoutMs,
    },
  });
  const closeSocket = (): void => void client.disconnect();
  const closed = new Promise((resolve) => client.once('disconnected', resolve));
  let handlerError: unknown;
  const queue = new TaskQueue((error) => {
    handlerError ??= error;
    closeSocket();
  });
  client.on('slack_event', (envelope: Envelope) => {
    // Slack shows the user an error unless a press is acknowledged within 3 s, so that does not wait for `queue`.
    if (envelope.type === 'interactive') envelope.ack().catch(() => undefined);
    queue.addTask(() => onEnvelope(envelope));
  });
  signal.addEventListener('abort', closeSocket);
  const helloTimer = setTimeout(closeSocket, helloTimeoutMs);
  try {
    await client.start().catch((error?: { data?: { error?: string } }) => {
      const errorCode = error?.data?.error;
      throw errorCode && !transientErrorStatuses.has(errorCode)
        ? createRejectionError('Slack', invalidAppTokenCause)
        : createOutageError('Slack', getErrorMessage(error ?? 'the socket closed'));
    });
    clearTimeout(helloTimer);
    await closed;
  } finally {
    clearTimeout(helloTimer);
    signal.removeEventListener('abort', closeSocket);
    await queue.waitUntilIdle();
  }
  if (handlerError) throw handlerError;
}
