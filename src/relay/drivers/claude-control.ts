// Claude Code's control protocol, which shares standard input and output with its messages.
import { z } from 'zod';
import { answerClaudeRequest } from './claude-permissions.ts';
import { ClaudeUsage } from './claude-usage.ts';
import type { Turn } from './driver.ts';
import type { Program } from './exec-program.ts';
import type { ToolGate } from './tool-gate.ts';

/** Time for Claude Code to save its conversation and run its last hooks. It would wait for background shells for ever. */
const exitTimeoutMs = 2_000;

const controlEvent = z.union([
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({
      subtype: z.string(),
      tool_name: z.string().default(''),
      tool_use_id: z.string().default(''),
      input: z.unknown().optional(),
    }),
  }),
  z.object({
    type: z.literal('control_response'),
    response: z.object({ response: z.object({ session: z.object({ total_cost_usd: z.number() }) }) }),
  }),
  z.object({ type: z.literal('result') }),
  z.object({
    type: z.literal('system'),
    subtype: z.enum(['task_started', 'task_notification']),
    task_id: z.string(),
    task_type: z.string().optional(),
  }),
]);

/** Answers one run's permission requests, reports its usage, and ends it once it has answered. */
export class ClaudeControl {
  /** The calls whose denial `gate` has recorded, if they were denied. */
  readonly askedCallIds = new Set<string>();
  readonly #program: Program;
  readonly #turn: Turn;
  readonly #gate: ToolGate;
  readonly #usage = new ClaudeUsage();
  readonly #typeByRunningTask = new Map<string, string | undefined>();
  #requestCount = 0;

  constructor(program: Program, turn: Turn, gate: ToolGate) {
    this.#program = program;
    this.#turn = turn;
    this.#gate = gate;
  }

  send(message: object): void {
    this.#program.stdin.write(`${JSON.stringify(message)}\n`);
  }

  read(line: unknown): void {
    const progress = this.#usage.read(line);
    if (progress === 'complete' && this.#turn.hasDollarCap)
      this.send({
        type: 'control_request',
        request_id: `usage-${++this.#requestCount}`,
        request: { subtype: 'get_usage', skip_behaviors: true },
      });
    if (progress !== 'none') this.#reportUsage();

    const event = progress === 'none' ? controlEvent.safeParse(line).data : undefined;
    switch (event?.type) {
      case 'control_request':
        void this.#answerRequest(event);
        break;
      case 'control_response':
        this.#usage.setDollars(event.response.response.session.total_cost_usd);
        this.#reportUsage();
        break;
      case 'system':
        if (event.subtype === 'task_started') this.#typeByRunningTask.set(event.task_id, event.task_type);
        else this.#typeByRunningTask.delete(event.task_id);
        break;
      case 'result':
        this.#endUnlessSubagentRuns();
    }
  }

  #reportUsage(): void {
    const progress = this.#usage.getProgress();
    if (progress) this.#turn.reportUsage(progress);
  }

  async #answerRequest({
    request_id,
    request,
  }: Extract<z.infer<typeof controlEvent>, { type: 'control_request' }>): Promise<void> {
    this.askedCallIds.add(request.tool_use_id);
    const response =
      request.subtype === 'can_use_tool'
        ? {
            subtype: 'success',
            response: await answerClaudeRequest(request.tool_name, request.input, this.#turn, this.#gate),
          }
        : { subtype: 'error', error: `Watchbill does not answer ${request.subtype}.` };
    this.send({ type: 'control_response', response: { ...response, request_id } });
  }

  /** A background subagent ends by itself, and its end brings another result. */
  #endUnlessSubagentRuns(): void {
    const taskTypes = [...this.#typeByRunningTask.values()];
    if (taskTypes.includes('local_agent')) return;
    this.#program.stdin.end();
    setTimeout(this.#program.terminate, taskTypes.length > 0 ? exitTimeoutMs : 5 * exitTimeoutMs).unref();
  }
}
