import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import { getToolSubject, summarizeEvent } from '../../hook/event.ts';
import { getRequiredGrant, listApprovalRequests } from './acp-permissions.ts';
import type { Turn } from './driver.ts';
import { appendReplyChunk } from './reply.ts';
import { ToolGate } from './tool-gate.ts';

function describeUpdate(call: ToolCallUpdate): { id: string; name: string; summary: string } {
  const name = (call.name ?? call.kind ?? 'other').slice(0, 100);
  const subject = getToolSubject(name, call.rawInput) || call.locations?.[0]?.path || call.title || '';
  return { id: call.toolCallId, name, summary: summarizeEvent(subject) };
}

/** False while a call's input is still streaming and its title is a placeholder. */
function isDescribed({ status, rawInput, locations }: ToolCallUpdate): boolean {
  return status !== 'pending' || Object.keys(rawInput ?? {}).length > 0 || Boolean(locations?.length);
}

/** Tracks an ACP agent's updates and permission requests during one prompt. */
export class Transcript {
  readonly #turn: Turn;
  /** The agent's text since its last tool call. */
  text = '';
  contextTokens: number | undefined;
  /** Set by Codex's adapter, which returns a successful stop reason even after a provider error. */
  hasFailed = false;
  readonly gate: ToolGate;
  private readonly openCalls = new Map<string, ToolCallUpdate>();
  private readonly closedCallIds = new Set<string>();

  constructor(turn: Turn) {
    this.#turn = turn;
    this.gate = new ToolGate(turn);
  }

  applyUpdate(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.content.type === 'text') this.text = appendReplyChunk(this.text, update.content.text);
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.trackCall(update);
        break;
      case 'usage_update':
        this.contextTokens = update.size;
        break;
      default: {
        const codex = update._meta?.codex as { threadStatus?: { type?: string } } | undefined;
        this.hasFailed ||= codex?.threadStatus?.type === 'systemError';
      }
    }
  }

  async answerPermissionRequest({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const call = this.trackCall(toolCall);
    const { name, summary } = describeUpdate(call);
    const grant = getRequiredGrant(call, this.#turn);
    const { status } = await this.gate.decide({ tool: name, summary, grant, requests: listApprovalRequests(call) });
    // Never `allow_always`, which the agent may remember after the grant has been lowered.
    const allowOption = status === 'approved' && options.find(({ kind }) => kind === 'allow_once');
    const option = allowOption || options.find(({ kind }) => kind === 'reject_once');
    if (status === 'approved' && !allowOption) this.gate.recordDenial(name, summary, null);
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  /** `change` contains only the changed fields, so it is merged into the stored call. */
  private trackCall(change: ToolCallUpdate): ToolCallUpdate {
    const id = change.toolCallId;
    const previousCall = this.openCalls.get(id);
    const definedEntries = Object.entries(change).filter(([, value]) => value !== null && value !== undefined);
    const call: ToolCallUpdate = { ...previousCall, ...Object.fromEntries(definedEntries), toolCallId: id };
    if (this.closedCallIds.has(id)) return call;
    this.openCalls.set(id, call);
    if (!previousCall) this.text = '';
    if (!(previousCall && isDescribed(previousCall)) && isDescribed(call))
      this.#turn.reportEvent({ event: 'call-start', call: describeUpdate(call) });
    if (call.status === 'completed' || call.status === 'failed') {
      this.openCalls.delete(id);
      this.closedCallIds.add(id);
      this.#turn.reportEvent({
        event: 'call-end',
        call: { ...describeUpdate(call), failed: call.status === 'failed' },
      });
    }
    return call;
  }
}
