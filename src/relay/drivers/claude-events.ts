import { z } from 'zod';
import { getToolSubject } from '../../hook/event.ts';
import type { Meter, TurnRecord, Usage, VendorStop } from '../../protocol/turn.ts';
import { truncateWithEllipsis } from '../truncate.ts';
import { describeClaudeCall } from './claude-permissions.ts';
import type { Turn } from './driver.ts';
import { classifyHttpStatus } from './http-stop.ts';
import { truncateReply } from './reply.ts';
import type { ToolGate } from './tool-gate.ts';

const planWindow = z.object({ utilization: z.number().optional(), resetsAt: z.number().optional() });
const planLimit = planWindow.extend({
  status: z.string(),
  rateLimitType: z.string().optional(),
  isUsingOverage: z.boolean().optional(),
  // Absent from the published types, so its shape may change without notice.
  unifiedWindows: z.record(z.string(), planWindow).optional().catch(undefined),
});
const denial = z.object({ tool_name: z.string(), tool_use_id: z.string().default(''), tool_input: z.unknown() });
const modelUsage = z.object({
  inputTokens: z.number(),
  cacheCreationInputTokens: z.number(),
  outputTokens: z.number(),
  contextWindow: z.number().optional(),
});
const result = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  result: z.string().default(''),
  errors: z.array(z.string()).catch([]),
  terminal_reason: z.string().nullish(),
  api_error_status: z.number().nullish(),
  startup_failure_reason: z.string().optional(),
  total_cost_usd: z.number().catch(0),
  modelUsage: z.record(z.string(), modelUsage).catch({}),
  permission_denials: z.array(denial).catch([]),
});
const claudeEvent = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.literal('init'),
    session_id: z.string(),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).catch([]),
  }),
  z.object({
    type: z.literal('assistant'),
    message: z.object({ model: z.string() }),
    parent_tool_use_id: z.string().nullish(),
    error: z.string().optional(),
  }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: planLimit }),
  result,
]);
type Result = z.infer<typeof result>;

/** Keyed by an assistant message's `error`, or by a result's `startup_failure_reason`. */
const stopKinds: Partial<Record<string, VendorStop['kind']>> = {
  overloaded: 'overloaded',
  server_error: 'overloaded',
  rate_limit: 'rate-limited',
  cli_version_too_old: 'client-refused',
  authentication_failed: 'credentials',
  oauth_org_not_allowed: 'credentials',
  verification_required: 'credentials',
  cloud_credential_error: 'credentials',
  gateway_signin_required: 'credentials',
  org_signin_ended: 'credentials',
  billing_error: 'billing',
  account_on_hold: 'billing',
  invalid_request: 'rejected',
  model_not_found: 'rejected',
  max_output_tokens: 'rejected',
};

/** An unsupported version has no error class. Claude Code also detects it by matching this text. */
const unsupportedVersionPattern =
  /Claude Code \S+ (?:does not support this model|is older than the minimum|or later is required)/;

const toMilliseconds = (seconds: number | undefined): number | undefined => seconds && seconds * 1_000;

/** Parses the stream-json output of one run. Unknown events are ignored. */
export class ClaudeEvents {
  readonly #turn: Pick<Turn, 'cwd' | 'commands' | 'onStarted' | 'log'>;
  isConversationMissing = false;
  private hasStarted = false;
  private model: string | undefined;
  private errorClass: string | undefined;
  private limit: z.infer<typeof planLimit> | undefined;
  private lastResult: Result | undefined;
  private readonly meters = new Map<string, Meter>();
  readonly #gate: ToolGate;
  readonly #askedCallIds: ReadonlySet<string>;

  constructor(
    turn: Pick<Turn, 'cwd' | 'commands' | 'onStarted' | 'log'>,
    gate: ToolGate,
    askedCallIds: ReadonlySet<string>,
  ) {
    this.#turn = turn;
    this.#gate = gate;
    this.#askedCallIds = askedCallIds;
  }

  get hasSucceeded(): boolean {
    return this.lastResult?.is_error === false;
  }

  read(line: unknown): void {
    const event = claudeEvent.safeParse(line).data;
    switch (event?.type) {
      case 'system': {
        // Each background task that completes emits another `init` and another result.
        if (this.hasStarted) break;
        this.hasStarted = true;
        this.#turn.onStarted(event.session_id);
        const status = event.mcp_servers.find(({ name }) => name === 'watchbill')?.status ?? 'absent';
        if (status !== 'connected') this.#turn.log(`The MCP server watchbill is not connected (${status}).`);
        break;
      }
      case 'assistant':
        if (event.parent_tool_use_id) break;
        this.errorClass = event.error;
        if (event.message.model !== '<synthetic>') this.model = event.message.model;
        break;
      case 'rate_limit_event':
        this.readLimit(event.rate_limit_info);
        break;
      case 'result':
        this.readResult(event);
    }
  }

  getRecord(): TurnRecord {
    const { lastResult, model } = this;
    return {
      text: lastResult?.is_error === false ? truncateReply(lastResult.result) : '',
      stop: lastResult?.is_error ? this.toVendorStop(lastResult) : undefined,
      usage: lastResult && toUsage(lastResult),
      meters: [...this.meters.values()],
      model,
      contextTokens: lastResult?.modelUsage[model ?? '']?.contextWindow,
      denials: this.#gate.denials,
    };
  }

  private readLimit(limit: z.infer<typeof planLimit>): void {
    this.limit = limit;
    const activeWindow = { ...limit, utilization: limit.status === 'rejected' ? 1 : limit.utilization };
    const windows = { ...(limit.rateLimitType && { [limit.rateLimitType]: activeWindow }), ...limit.unifiedWindows };
    for (const [name, { utilization, resetsAt }] of Object.entries(windows)) {
      if (utilization === undefined) continue;
      const usedPercent = Math.min(100, Math.round(utilization * 1_000) / 10);
      this.meters.set(name, { name, usedPercent, resetsAtMs: toMilliseconds(resetsAt) ?? null });
    }
  }

  private readResult(event: Result): void {
    this.lastResult = event;
    this.isConversationMissing = event.startup_failure_reason === 'resume_target_not_found';
    if (event.is_error) this.#turn.log(getMessageText(event));
    // A `deny` rule or a hook denies a call without a request.
    for (const { tool_name: name, tool_use_id: id, tool_input: input } of event.permission_denials)
      if (!this.#askedCallIds.has(id))
        this.#gate.recordDenial(name, getToolSubject(name, input), describeClaudeCall(name, input, this.#turn).grant);
  }

  private toVendorStop(event: Result): VendorStop | undefined {
    const message = getMessageText(event);
    const code = event.startup_failure_reason ?? this.errorClass ?? '';
    if (unsupportedVersionPattern.test(message)) return { kind: 'client-refused', message };
    // On a subscription, a transient 429 is also `rejected`, but has no `rateLimitType`.
    if (
      code === 'rate_limit' &&
      this.limit?.status === 'rejected' &&
      this.limit.rateLimitType &&
      !this.limit.isUsingOverage
    ) {
      return { kind: 'plan-exhausted', message, resetsAtMs: toMilliseconds(this.limit.resetsAt) };
    }
    const isProviderError = event.terminal_reason === 'api_error';
    const kind = stopKinds[code] ?? (isProviderError ? classifyHttpStatus(event.api_error_status) : undefined);
    return kind && { kind, message };
  }
}

function getMessageText(event: Result): string {
  return truncateWithEllipsis(event.result || event.errors.join(' '), 1_000);
}

/** `modelUsage` includes subagents and compaction, unlike `usage`. It is empty if the run failed to start. */
function toUsage(event: Result): Usage | undefined {
  const models = Object.values(event.modelUsage);
  if (models.length === 0) return undefined;
  return {
    inputTokens: models.reduce((sum, model) => sum + model.inputTokens + model.cacheCreationInputTokens, 0),
    outputTokens: models.reduce((sum, model) => sum + model.outputTokens, 0),
    dollars: event.total_cost_usd,
    cumulative: ['tokens', 'dollars'],
  };
}
