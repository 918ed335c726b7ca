import { z } from 'zod';
import type { Meter, Selection, TurnRecord, Usage, VendorStop } from '../../protocol/turn.ts';
import { truncateWithEllipsis } from '../truncate.ts';
import { type CodexGrants, CodexPermissions, commandRequest, inputRequest } from './codex-permissions.ts';
import type { Turn } from './driver.ts';
import { classifyHttpStatus } from './http-stop.ts';
import { truncateReply } from './reply.ts';
import { formatQuestion } from './tool-gate.ts';

const defineMessage = <Method extends string, Shape extends z.ZodRawShape>(method: Method, params: Shape) =>
  z.object({ method: z.literal(method), params: z.object(params) });

const threadId = z.string();
const planWindow = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();
const turnError = z.object({
  message: z.string(),
  codexErrorInfo: z
    .union([z.string(), z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }))])
    .catch('other'),
});
const item = z.object({
  type: z.string(),
  id: z.string(),
  text: z.string().optional(),
  changes: z
    .array(z.object({ path: z.string(), kind: z.object({ move_path: z.string().nullish() }).catch({}) }))
    .optional(),
  questions: z
    .array(z.object({ title: z.string(), options: z.array(z.string()).nullish() }))
    .nullish()
    .catch(undefined),
});
const codexEvent = z.discriminatedUnion('method', [
  defineMessage('item/started', { item }),
  defineMessage('item/completed', { threadId, item }),
  defineMessage('model/rerouted', { threadId, toModel: z.string() }),
  defineMessage('thread/tokenUsage/updated', {
    threadId,
    tokenUsage: z.object({
      total: z.object({ inputTokens: z.number(), cachedInputTokens: z.number(), outputTokens: z.number() }),
      modelContextWindow: z.number().nullish(),
    }),
  }),
  defineMessage('account/rateLimits/updated', {
    rateLimits: z.object({ limitId: z.string().nullish(), primary: planWindow, secondary: planWindow }),
  }),
  defineMessage('error', { error: turnError }),
  defineMessage('turn/completed', { threadId, turn: z.object({ status: z.string(), error: turnError.nullish() }) }),
  defineMessage('item/fileChange/requestApproval', { itemId: z.string() }),
  defineMessage('item/commandExecution/requestApproval', commandRequest.shape),
  defineMessage('item/tool/requestUserInput', inputRequest.shape),
]);

/** Keyed by `codexErrorInfo`. Any other name maps to `rejected`, except for `localErrors`. */
const stopKinds: Partial<Record<string, VendorStop['kind']>> = {
  serverOverloaded: 'overloaded',
  internalServerError: 'overloaded',
  flexUnavailable: 'overloaded',
  policyCapacityUnavailable: 'overloaded',
  rateLimitExceeded: 'rate-limited',
  usageLimitExceeded: 'plan-exhausted',
  unauthorized: 'credentials',
  apiKeySpendLimitExceeded: 'billing',
  projectSpendLimitExceeded: 'billing',
  organizationSpendLimitExceeded: 'billing',
};
const localErrors = ['sandboxError', 'tooManyDenials', 'threadRollbackFailed', 'sessionBudgetExceeded'];

type CodexTurn = CodexGrants & Pick<Turn, 'onStarted' | 'log' | 'reportUsage' | 'askInBackground'>;

const messageTypes = ['userMessage', 'agentMessage', 'reasoning', 'hookPrompt'];

/** Tracks the app server's notifications during one turn, and answers its approval requests. */
export class CodexEvents {
  readonly #turn: CodexTurn;
  hasSucceeded = false;
  private thread: { id: string; complete(): void } | undefined;
  private selection: Selection = {};
  private hasStarted = false;
  private text = '';
  private stop: VendorStop | undefined;
  private usage: Usage | undefined;
  private readonly meters = new Map<string, Meter>();
  readonly permissions: CodexPermissions;
  /** Whether the latest response, whose usage comes after its tool calls have run, made any. */
  #hasCalledTool = false;
  #responseCount = 0;
  /** The paths of each change in progress, since a request for approval does not repeat them. */
  private readonly changes = new Map<string, string[]>();

  constructor(turn: CodexTurn) {
    this.#turn = turn;
    this.permissions = new CodexPermissions(turn);
  }

  /** Sets the turn's main thread, so that subagents' events are ignored. Resolves when its turn completes. */
  trackThread(id: string, selection: Selection): Promise<void> {
    this.selection = selection;
    return new Promise((complete) => {
      this.thread = { id, complete };
    });
  }

  read(line: unknown): Promise<object> | undefined {
    const event = codexEvent.safeParse(line).data;
    if (!event || ('threadId' in event.params && event.params.threadId !== this.thread?.id)) return undefined;
    switch (event.method) {
      case 'item/started': {
        const { id, type, changes } = event.params.item;
        if (changes)
          this.changes.set(
            id,
            changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : path)),
          );
        this.#hasCalledTool ||= !messageTypes.includes(type);
        break;
      }
      case 'item/completed':
        this.readItem(event.params.item, event.params.threadId);
        break;
      case 'model/rerouted':
        this.selection.model = event.params.toModel;
        break;
      case 'thread/tokenUsage/updated': {
        const { inputTokens, cachedInputTokens, outputTokens } = event.params.tokenUsage.total;
        this.usage = { inputTokens: inputTokens - cachedInputTokens, outputTokens, dollars: 0, cumulative: ['tokens'] };
        this.selection.contextTokens = event.params.tokenUsage.modelContextWindow ?? undefined;
        // A resumed thread repeats its total before the prompt.
        if (this.hasStarted)
          this.#turn.reportUsage({
            usage: this.usage,
            model: this.selection.model,
            responseId: String(++this.#responseCount),
            mayBeFinal: !this.#hasCalledTool,
          });
        this.#hasCalledTool = false;
        break;
      }
      case 'account/rateLimits/updated': {
        const { limitId, ...windows } = event.params.rateLimits;
        for (const [rank, window] of Object.entries(windows)) {
          const name = (limitId ?? 'codex') === 'codex' ? rank : `${limitId}.${rank}`;
          const resetsAtMs = window?.resetsAt ? window.resetsAt * 1_000 : null;
          if (window) this.meters.set(name, { name, usedPercent: Math.min(100, window.usedPercent), resetsAtMs });
        }
        break;
      }
      case 'error':
        this.#turn.log(event.params.error.message);
        break;
      case 'turn/completed':
        this.hasSucceeded = event.params.turn.status === 'completed';
        if (event.params.turn.error) this.stop = this.toVendorStop(event.params.turn.error);
        this.thread?.complete();
        break;
      case 'item/fileChange/requestApproval':
        return this.permissions.answerFileChange(this.changes.get(event.params.itemId) ?? []);
      case 'item/commandExecution/requestApproval':
        return this.permissions.answerCommand(event.params);
      case 'item/tool/requestUserInput':
        return this.permissions.answerQuestions(event.params);
    }
    return undefined;
  }

  getRecord(): TurnRecord {
    const { stop, usage } = this;
    const { denials } = this.permissions.gate;
    const text = this.hasSucceeded ? this.text : '';
    return { text, stop, usage, meters: [...this.meters.values()], ...this.selection, denials };
  }

  private readItem({ id, type, text, questions }: z.infer<typeof item>, threadId: string): void {
    this.changes.delete(id);
    for (const { title, options } of questions ?? []) this.#turn.askInBackground(formatQuestion(title, options));
    if (type === 'agentMessage' && !questions?.length) this.text = truncateReply(text ?? '');
    // A thread has no file until its first prompt is written there.
    if (type === 'userMessage' && !this.hasStarted) {
      this.hasStarted = true;
      this.#turn.onStarted(threadId);
    }
  }

  private toVendorStop({
    message: rawMessage,
    codexErrorInfo: info,
  }: z.infer<typeof turnError>): VendorStop | undefined {
    const message = truncateWithEllipsis(rawMessage, 1_000);
    // These two errors have no distinct code: an empty balance uses the code of an exhausted plan.
    if (/requires a newer version of Codex/.test(message)) return { kind: 'client-refused', message };
    if (/^Quota exceeded|out of credits|spend cap/.test(message)) return { kind: 'billing', message };
    if (typeof info !== 'string') return { kind: classifyHttpStatus(Object.values(info)[0]?.httpStatusCode), message };
    if (localErrors.includes(info)) return undefined;
    const kind = stopKinds[info] ?? 'rejected';
    if (kind !== 'plan-exhausted') return { kind, message };
    const resetTimesMs = [...this.meters.values()].flatMap(
      (meter) => (meter.usedPercent >= 100 && meter.resetsAtMs) || [],
    );
    return { kind, message, resetsAtMs: resetTimesMs.length > 0 ? Math.max(...resetTimesMs) : undefined };
  }
}
