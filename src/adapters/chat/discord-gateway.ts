// The gateway protocol over `ws`. @discordjs/ws 2.0.4 accepts no agent, so it cannot use a proxy, and its public API
// cannot stop a shard that is connecting.
import http from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import type { APIGatewayBotInfo, GatewayDispatchPayload, GatewayReceivePayload } from 'discord-api-types/v10';
import { WebSocket } from 'ws';
import type { Bot } from '../../domain/notices/bot.ts';
import { invalidTokenCause } from '../channels/discord.ts';
import { getResource } from './discord-rest.ts';
import { createOutageError, createRejectionError } from './errors.ts';
import { parseJson } from './fetch-json.ts';

interface GatewayState {
  readonly token: string;
  readonly gatewayUrl: string;
  /** Defined while the session can be resumed. */
  session?: { readonly id: string; readonly resumeUrl: string; sequence: number };
  /** Sockets that closed since the last dispatch. */
  failureCount: number;
  nextIdentifyAtMs: number;
}

type DispatchHandler = (payload: GatewayDispatchPayload) => void;

const opcodes = {
  dispatch: 0,
  heartbeat: 1,
  identify: 2,
  resume: 6,
  reconnect: 7,
  invalidSession: 9,
  hello: 10,
  heartbeatAck: 11,
} as const;
// GUILDS, GUILD_MESSAGES, DIRECT_MESSAGES and MESSAGE_CONTENT.
const intents = (1 << 0) | (1 << 9) | (1 << 12) | (1 << 15);
const connectTimeoutMs = 30_000;
const reconnectDelayMs = 500;
// Discord allows one Identify in this interval.
const identifyIntervalMs = 5_000;
const failureCountMax = 10;

export const missingIntentCause =
  'the Message Content intent is off; turn it on under Privileged Gateway Intents, on the Bot page of the Developer Portal';
const fatalCloseCauses: ReadonlyMap<number, string> = new Map([
  [4004, invalidTokenCause],
  [4010, 'the shard is invalid (close code 4010); upgrade Watchbill'],
  [4011, 'it is in too many servers for one connection; make a bot for Watchbill alone'],
  [4012, 'the gateway version is invalid (close code 4012); upgrade Watchbill'],
  [4013, 'the intents are invalid (close code 4013); upgrade Watchbill'],
  [4014, missingIntentCause],
]);
// Not authenticated, invalid sequence, and session timeout.
const sessionEndCloseCodes: ReadonlySet<number> = new Set([4003, 4007, 4009]);

/** Passes every dispatch to `onDispatch`, resuming or replacing the session as needed, until `signal` aborts. */
export async function runGateway(bot: Bot, onDispatch: DispatchHandler, signal: AbortSignal): Promise<void> {
  const { url, session_start_limit: limit } = await getResource<APIGatewayBotInfo>(bot, '/gateway/bot', signal);
  // Discord resets the token of a bot that exceeds this daily limit.
  if (limit.remaining === 0) {
    const resetMinutes = Math.ceil(limit.reset_after / 60_000);
    throw createRejectionError('Discord', `its daily session limit is used up; it resets in ${resetMinutes} min`);
  }
  const state: GatewayState = { token: bot.token, gatewayUrl: url, failureCount: 0, nextIdentifyAtMs: 0 };
  while (!signal.aborted) {
    const { closeCode, cause } = await runSocket(state, onDispatch, signal);
    const fatalCause = fatalCloseCauses.get(closeCode);
    if (fatalCause) throw createRejectionError('Discord', fatalCause);
    if (++state.failureCount > failureCountMax)
      throw createOutageError('Discord', `the gateway closed ${state.failureCount} times; last cause: ${cause}`);
    if (sessionEndCloseCodes.has(closeCode)) state.session = undefined;
    const identifyDelayMs = state.session ? 0 : state.nextIdentifyAtMs - Date.now();
    await sleep(Math.max(reconnectDelayMs, identifyDelayMs), undefined, { signal });
  }
}

/** Resolves when the socket closes. It drops a socket with `terminate`, because close code 1000 ends the session. */
async function runSocket(
  state: GatewayState,
  onDispatch: DispatchHandler,
  signal: AbortSignal,
): Promise<{ closeCode: number; cause: string }> {
  const url = new URL('?v=10&encoding=json', state.session?.resumeUrl ?? state.gatewayUrl);
  // Without `agent`, ws connects directly and ignores the process's proxy settings.
  const socket = new WebSocket(url, { agent: url.protocol === 'wss:' ? https.globalAgent : http.globalAgent });
  let cause: string | undefined;
  let isHeartbeatPending = false;
  let heartbeatTimer: NodeJS.Timeout | undefined;

  const dropSocket = (reason: string): void => {
    cause ??= reason;
    socket.terminate();
  };
  const endSession = (): void => {
    socket.close(1000);
    socket.terminate();
  };
  const sendHeartbeat = (): void =>
    socket.send(JSON.stringify({ op: opcodes.heartbeat, d: state.session?.sequence ?? null }));
  const scheduleHeartbeat = (delayMs: number, intervalMs: number): void => {
    heartbeatTimer = setTimeout(() => {
      if (isHeartbeatPending) return dropSocket('heartbeat timeout');
      isHeartbeatPending = true;
      sendHeartbeat();
      scheduleHeartbeat(intervalMs, intervalMs);
    }, delayMs);
  };
  const connectTimer = setTimeout(dropSocket, connectTimeoutMs, 'connect timeout');

  socket.on('error', (error) => dropSocket(error.message));
  socket.on('message', (data) => {
    const payload = parseJson<GatewayReceivePayload>(String(data));
    if (!payload || socket.readyState !== WebSocket.OPEN) return;
    if (payload.op === opcodes.dispatch) {
      clearTimeout(connectTimer);
      recordDispatch(state, payload);
      onDispatch(payload);
    } else if (payload.op === opcodes.hello) {
      // Discord requires a random offset for the first heartbeat.
      scheduleHeartbeat(Math.random() * payload.d.heartbeat_interval, payload.d.heartbeat_interval);
      sendHandshake(socket, state);
    } else if (payload.op === opcodes.heartbeat) sendHeartbeat();
    else if (payload.op === opcodes.heartbeatAck) isHeartbeatPending = false;
    else if (payload.op === opcodes.reconnect) dropSocket('reconnect requested');
    else if (payload.op === opcodes.invalidSession) {
      if (!payload.d) state.session = undefined;
      dropSocket('invalid session');
    }
  });
  signal.addEventListener('abort', endSession);
  const closeCode = await new Promise<number>((resolve) => socket.once('close', resolve));
  signal.removeEventListener('abort', endSession);
  clearTimeout(connectTimer);
  clearTimeout(heartbeatTimer);
  return { closeCode, cause: cause ?? `close code ${closeCode}` };
}

function sendHandshake(socket: WebSocket, state: GatewayState): void {
  const { token, session } = state;
  if (session) {
    socket.send(JSON.stringify({ op: opcodes.resume, d: { token, session_id: session.id, seq: session.sequence } }));
    return;
  }
  state.nextIdentifyAtMs = Date.now() + identifyIntervalMs;
  const properties = { os: process.platform, browser: 'watchbill', device: 'watchbill' };
  socket.send(JSON.stringify({ op: opcodes.identify, d: { token, intents, properties } }));
}

function recordDispatch(state: GatewayState, payload: GatewayDispatchPayload): void {
  state.failureCount = 0;
  if (payload.t === 'READY')
    state.session = { id: payload.d.session_id, resumeUrl: payload.d.resume_gateway_url, sequence: payload.s };
  else if (state.session) state.session.sequence = Math.max(state.session.sequence, payload.s);
}
