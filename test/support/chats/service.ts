import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Bot } from '../../../src/domain/notices/bot.ts';
import type { Answer, Received } from '../web.ts';

export type Author = 'owner' | 'stranger' | 'bot' | 'self';

export interface PostOptions {
  readonly from?: Author;
  readonly replyTo?: string;
  /** Posts in the chat's only thread or topic. */
  readonly inThread?: boolean;
  readonly inPrivate?: boolean;
  /** Additional fields for the platform's message payload. */
  readonly raw?: object;
}

/** A message that the bot sent, as the chat's members receive it. */
export interface SentMessage {
  readonly id: string;
  readonly text: string;
  /** The message that it replies to, or in Slack its thread's root. */
  readonly parentId: string | null;
  readonly threadId: string | null;
  readonly pings: string[];
  readonly unfurls: boolean;
  /** An edit replaces `text` and `buttons`. */
  readonly buttons: Button[];
  /** Whether the platform displays `text` without interpreting any markup. */
  readonly isLiteral: boolean;
}

export interface Button {
  readonly label: string;
  readonly value: string;
}

export interface PressOptions {
  readonly from?: Author;
  /** Reports the press from the private chat with the bot. */
  readonly inPrivate?: boolean;
  /** Replaces the button's value, as a modified client can. */
  readonly value?: string;
}

export interface Press {
  isAcknowledged: boolean;
  /** Sends the same event again. */
  redeliver(): void;
}

/** Remembers each message's first buttons, which a client that has not yet received an edit can still press. */
export function createMessageStore() {
  const sentMessages: SentMessage[] = [];
  const originalButtons = new Map<string, Button[]>();
  return {
    sentMessages,
    addMessage(message: SentMessage) {
      sentMessages.push(message);
      originalButtons.set(message.id, message.buttons);
    },
    /** Returns false if there is no message `id`. */
    editMessage(id: string, changes: Partial<SentMessage>) {
      const index = sentMessages.findIndex((message) => message.id === id);
      if (index >= 0) sentMessages[index] = { ...sentMessages[index], ...changes };
      return index >= 0;
    },
    getButtonValue(id: string, label: string) {
      const button = originalButtons.get(id)?.find((candidate) => candidate.label === label);
      if (!button) throw new Error(`Message ${id} has no button "${label}".`);
      return button.value;
    },
  };
}

export interface FakeChat {
  readonly bot: Bot;
  readonly chatId: string;
  readonly threadId: string;
  readonly users: Record<Author, string>;
  /** The text that mentions the bot. */
  readonly mention: string;
  readonly sentMessages: SentMessage[];
  /** Deleted messages and threads. */
  readonly deletedIds: Set<string>;
  readonly service: Service;
  /** Returns the message's id. */
  postMessage(text: string, options?: PostOptions): string;
  redeliverMessage(id: string): void;
  /** Presses the button `label` of the sent message `messageId`. */
  pressButton(messageId: string, label: string, options?: PressOptions): Press;
  /** Responses to presses that only the user who pressed can see. */
  readonly privateResponses: { userId: string; text: string }[];
  /** The number of messages that the platform would redeliver. */
  getUnacknowledgedCount(): number;
  getListenerCount(): number;
}

export type Service = Awaited<ReturnType<typeof startService>>;

/** Serves HTTP and WebSockets on one loopback port, with platform-independent fault injection. */
export async function startService(
  handleRequest: (request: Received & { method?: string }, closeSignal: AbortSignal) => Answer | Promise<Answer>,
  onSocket: (socket: WebSocket) => void = () => undefined,
) {
  const state = {
    isDown: false,
    isRevoked: false,
    /** Whether privacy mode is off, the scopes are granted, or the intent is on. */
    isSetUp: true,
    /** The number of subsequent messages that get a 429 with a 1-second retry delay. */
    rateLimitedCount: 0,
    droppedCount: 0,
    /** Responses that replace the next request to each path. */
    responseOverrides: new Map<string, Answer>(),
  };
  const paths: string[] = [];
  const server = createServer(async (request, response) => {
    const closeController = new AbortController();
    response.on('close', () => closeController.abort());
    const path = request.url ?? '';
    paths.push(path);
    const received = {
      method: request.method,
      path,
      headers: request.headers,
      body: await text(request).catch(() => ''),
    };
    if (state.isDown) state.droppedCount++;
    // Simulates a proxy's error page that echoes the request, including the token.
    const outageResponse = { status: 502, body: `Bad gateway for ${path} ${request.headers.authorization}` };
    const override = state.isDown ? outageResponse : state.responseOverrides.get(path);
    state.responseOverrides.delete(path);
    const { status = 200, headers, body = '' } = override ?? (await handleRequest(received, closeController.signal));
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/html' : 'application/json', ...headers });
    response.end(isText ? body : JSON.stringify(body));
  });
  const sockets = new WebSocketServer({ server, verifyClient: () => !state.isDown || ++state.droppedCount < 0 });
  sockets.on('connection', (socket) => onSocket(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const dropConnections = () => {
    for (const socket of sockets.clients) socket.terminate();
    server.closeAllConnections();
  };
  onTestFinished(() => {
    dropConnections();
    server.close();
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(state, {
    url: `http://${host}`,
    socketUrl: `ws://${host}`,
    paths,
    sockets: sockets.clients,
    dropConnections,
  });
}
