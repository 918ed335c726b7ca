import { Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk/unstable';
import { getErrorMessage } from '../../common/errors.ts';
import { version } from '../../common/version.ts';
import { bridgeVariables, getMcpCommand } from '../../connect/mcp-command.ts';
import { ownerReasonPrefix } from '../../protocol/approval.ts';
import type { TurnRecord, VendorStop } from '../../protocol/turn.ts';
import { truncateWithEllipsis } from '../truncate.ts';
import { Transcript } from './acp-transcript.ts';
import { UsageTracker } from './acp-usage.ts';
import type { Driver, Turn } from './driver.ts';
import { spawnProgram } from './exec-program.ts';
import { encodeJsonLines } from './json-lines.ts';
import { truncateReply } from './reply.ts';

const { agent: agentMethods, client: clientMethods } = acp.methods;
/** Time for an agent to save its conversation and exit after stdin is closed. */
const exitTimeoutMs = 2_000;
const approvalModes = ['read-only', 'default'];

/** ACP defines a code only for credentials. The other codes come from Codex's and Claude's adapters. */
const stopKindByCode: Readonly<Record<string, VendorStop['kind']>> = {
  '-32000': 'credentials',
  '-32003': 'plan-exhausted',
  rate_limit: 'rate-limited',
  server_error: 'overloaded',
  overloaded: 'overloaded',
  authentication_failed: 'credentials',
  billing_error: 'billing',
};

function toVendorStop(error: unknown): VendorStop | undefined {
  if (!(error instanceof acp.RequestError)) return undefined;
  const kind =
    stopKindByCode[(error.data as { errorKind?: string } | null)?.errorKind ?? ''] ?? stopKindByCode[error.code];
  return kind && { kind, message: truncateWithEllipsis(error.message, 1_000) };
}

function getMcpServerConfig(turn: Turn, supportsHttp: boolean): acp.McpServer {
  if (!supportsHttp) {
    const env = bridgeVariables.map((name) => ({ name, value: turn.env[name] ?? '' }));
    return { name: 'watchbill', ...getMcpCommand(), env };
  }
  const headers = [{ name: 'Authorization', value: `Bearer ${turn.env.WATCHBILL_TOKEN}` }];
  return { type: 'http', name: 'watchbill', url: turn.mcpUrl, headers };
}

type Session = Pick<acp.NewSessionResponse, 'sessionId' | 'configOptions' | 'modes'>;

/** Tries `session/resume`, then `session/load`, as far as the agent supports them, and falls back to `session/new`. */
async function openSession(agent: acp.ClientContext, turn: Turn): Promise<Session> {
  const { agentCapabilities: capabilities, protocolVersion } = await agent.request(agentMethods.initialize, {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: { session: { tokenUsage: {} } },
    clientInfo: { name: 'watchbill', version },
  });
  if (protocolVersion !== acp.PROTOCOL_VERSION)
    throw new Error(`The agent speaks version ${protocolVersion} of ACP, and Watchbill ${acp.PROTOCOL_VERSION}.`);
  const sessionParams = {
    cwd: turn.cwd,
    mcpServers: [getMcpServerConfig(turn, capabilities?.mcpCapabilities?.http === true)],
  };

  const sessionId = turn.nativeId;
  if (sessionId !== null) {
    const resumeMethods = [
      ...(capabilities?.sessionCapabilities?.resume ? [agentMethods.session.resume] : []),
      ...(capabilities?.loadSession ? [agentMethods.session.load] : []),
    ];
    for (const method of resumeMethods) {
      try {
        return { ...(await agent.request(method, { ...sessionParams, sessionId })), sessionId };
      } catch (error) {
        // A provider error or an agent crash does not mean that the conversation is lost.
        if (!(error instanceof acp.RequestError) || toVendorStop(error)) throw error;
        turn.log(`${method} failed: ${error.message}`);
      }
    }
    turn.log(`The conversation ${sessionId} cannot be resumed, so a new one begins.`);
  }
  return agent.request(agentMethods.session.new, sessionParams);
}

/** Selects a mode that requests permission. Claude's and Codex's adapters default to one in which a model approves. */
async function selectApprovalMode(agent: acp.ClientContext, turn: Turn, { sessionId, modes }: Session): Promise<void> {
  const modeId = approvalModes.find((mode) => modes?.availableModes.some(({ id }) => id === mode));
  if (modeId !== undefined) await agent.request(agentMethods.session.setMode, { sessionId, modeId });
  else turn.log('The agent has no known mode that asks first, so --allow covers only what it chooses to ask.');
}

/** Requests the turn's model or effort. Returns the effective value, if the agent reports one. */
async function selectOption(
  agent: acp.ClientContext,
  turn: Turn,
  session: Session,
  optionName: 'model' | 'effort',
): Promise<string | undefined> {
  const value = turn[optionName];
  const option = session.configOptions?.find(
    ({ category }) => category === (optionName === 'model' ? optionName : 'thought_level'),
  );
  if (option?.type !== 'select') {
    if (value !== undefined) turn.log(`The agent offers no choice of ${optionName}, so ${value} was not asked for.`);
    return undefined;
  }
  if (value === undefined || value === option.currentValue) return option.currentValue;
  const choice: acp.SetSessionConfigOptionRequest = { sessionId: session.sessionId, configId: option.id, value };
  // The response lists all options again, since another model may offer other efforts.
  session.configOptions = (await agent.request(agentMethods.session.setConfigOption, choice)).configOptions;
  return value;
}

function buildTurnRecord(turn: Turn, transcript: Transcript, { stopReason }: acp.PromptResponse): TurnRecord {
  const text = truncateReply(transcript.text).trim();
  const message = truncateWithEllipsis(text, 1_000);
  if (transcript.hasFailed) return { text: '', stop: { kind: 'overloaded', message } };
  if (stopReason === 'refusal')
    return { text: '', stop: { kind: 'rejected', message: message || 'The model refused to go on.' } };
  if (stopReason !== 'end_turn') turn.log(`The agent stopped early: ${stopReason}.`);
  return { text: stopReason === 'cancelled' ? '' : text };
}

/** Runs one prompt, from `initialize` to the agent's response. */
async function runPrompt(turn: Turn, stream: acp.Stream, usageTracker: UsageTracker): Promise<TurnRecord> {
  const transcript = new Transcript(turn);
  // Unset until the prompt is sent, since `session/load` replays the old turns as updates.
  let promptedSessionId: string | undefined;
  let hasStarted = false;
  // By session. Only the last is a baseline: a replay's earlier totals would read as a reset and be booked again.
  const totalsBeforePrompt = new Map<string, acp.UsageUpdate>();
  const markStarted = (): void => {
    if (!hasStarted && promptedSessionId !== undefined) turn.onStarted(promptedSessionId);
    hasStarted = true;
  };
  const client = acp
    .client({ name: 'watchbill' })
    .onNotification(clientMethods.session.update, ({ params: { sessionId, update } }) => {
      if (promptedSessionId === undefined) {
        if (update.sessionUpdate === 'usage_update') totalsBeforePrompt.set(sessionId, update);
        return;
      }
      // A subagent's calls arrive under its own `sessionId`, whereas its total is already part of the parent's.
      if (update.sessionUpdate === 'token_usage') usageTracker.recordCall(update.usage);
      if (sessionId === promptedSessionId) {
        if (update.sessionUpdate === 'usage_update') usageTracker.recordTotals(update);
        if (/^(agent_|tool_call|plan)/.test(update.sessionUpdate)) markStarted();
        transcript.applyUpdate(update);
      }
      if (/usage|^tool_call$/.test(update.sessionUpdate))
        turn.reportUsage(usageTracker.getProgress(transcript.text !== ''));
    })
    .onRequest(clientMethods.session.requestPermission, ({ params }) => {
      if (promptedSessionId === undefined) return { outcome: { outcome: 'cancelled' } };
      markStarted();
      return transcript.answerPermissionRequest(params);
    });

  try {
    return await client.connectWith(stream, async (agent) => {
      const session = await openSession(agent, turn);
      await selectApprovalMode(agent, turn, session);
      const model = await selectOption(agent, turn, session, 'model');
      const effort = await selectOption(agent, turn, session, 'effort');
      // Notification handlers run a few ticks after responses, so replayed updates may still be pending.
      await new Promise(setImmediate);
      const { sessionId } = session;
      const text = sessionId === turn.nativeId ? turn.prompt : `${turn.instructions}\n\n${turn.prompt}`;
      const initialTotals = totalsBeforePrompt.get(sessionId);
      if (initialTotals) usageTracker.recordTotals(initialTotals);
      promptedSessionId = sessionId;
      const sendPrompt = async (promptText: string): Promise<acp.PromptResponse> => {
        const reply = await agent.request(agentMethods.session.prompt, {
          sessionId,
          prompt: [{ type: 'text', text: promptText }],
        });
        await new Promise(setImmediate);
        markStarted();
        usageTracker.recordResponse(reply);
        return reply;
      };
      let response = await sendPrompt(text);
      // ACP cannot add to a running prompt, so a reason that the owner wrote costs another.
      const takeReasons = (): string =>
        transcript.gate.takeDenialPrompt((reason) => reason.startsWith(ownerReasonPrefix));
      for (let reasons = takeReasons(); reasons !== ''; reasons = takeReasons()) {
        transcript.text = '';
        response = await sendPrompt(`${reasons}\nGo on accordingly, and give your whole answer again.`);
      }
      const { contextTokens, gate } = transcript;
      return { ...buildTurnRecord(turn, transcript, response), model, effort, contextTokens, denials: gate.denials };
    });
  } catch (error) {
    const stop = toVendorStop(error);
    if (!stop) throw error;
    turn.log(stop.message);
    return { text: '', stop, denials: transcript.gate.denials };
  }
}

/** Runs one turn of an agent that implements the Agent Client Protocol over stdio. */
export const runAcp: Driver = async (turn) => {
  const program = await spawnProgram(turn);
  const output = encodeJsonLines(program.stdout, turn.log);
  const usageTracker = new UsageTracker();
  const stream = acp.ndJsonStream(Writable.toWeb(program.stdin), output);
  const record = await runPrompt(turn, stream, usageTracker).catch((error) => {
    const detail = error instanceof acp.RequestError && error.data ? ` ${JSON.stringify(error.data)}` : '';
    turn.log(`The agent did not finish its turn: ${getErrorMessage(error)}${detail}`);
  });

  program.stdin.end();
  const timer = setTimeout(program.terminate, exitTimeoutMs);
  const exitCode = await program.ended;
  clearTimeout(timer);
  // Reported usage counts even if the agent crashed or was stopped.
  const usage = usageTracker.getUsage();
  // An ACP agent is a server, so its exit code is irrelevant once it has responded to the prompt.
  if (record) return { ...record, usage, exitCode: record.stop ? 1 : 0 };
  return { text: '', usage, exitCode: exitCode === 0 ? 1 : exitCode };
};
