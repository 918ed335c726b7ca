import {
  Client,
  Connection,
  ScheduleAlreadyRunning,
  ScheduleNotFoundError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { isLoopbackAddress } from '../settings/proxy.ts';
import type { Settings } from '../settings/settings.ts';
import {
  deadlineAttribute,
  keywordAttributeNames,
  toDeadlineAttributes,
  toKeywordAttributes,
} from '../workflows/labels.ts';
import { getWorkflowId, type OutboxRow, type WorkflowLabels, type WorkflowRef } from './outbox.ts';
import { SearchAttributeSet } from './search-attributes.ts';
import { getTemporalTarget } from './temporal-target.ts';

export type TemporalSettings = Pick<Settings, 'temporal' | 'taskQueue' | 'workflowPrefix'>;

const callMs = 4_000;

/** The Temporal client. It connects lazily, so a process can start while Temporal is unreachable. */
export class Temporal {
  readonly #settings: TemporalSettings;
  readonly #connection: Connection;
  readonly #client: Client;
  // Separate, so that a namespace whose operator added only the keyword attributes keeps them.
  readonly #keywords: SearchAttributeSet;
  readonly #deadline: SearchAttributeSet;

  constructor(settings: TemporalSettings) {
    this.#settings = settings;
    const { namespace, connectionOptions } = getTemporalTarget(settings);
    const channelArgs = {
      'grpc.max_reconnect_backoff_ms': 2_000,
      // grpc-js reads `http_proxy` itself, and does not exempt loopback.
      'grpc.enable_http_proxy': isLoopbackAddress(connectionOptions.address ?? 'localhost') ? 0 : 1,
    };
    this.#connection = Connection.lazy({ ...connectionOptions, channelArgs });
    this.#client = new Client({ connection: this.#connection, namespace });
    const target = { client: this.#client, connection: this.#connection, timeoutMs: callMs };
    this.#keywords = new SearchAttributeSet(target, 'keyword', Object.values(keywordAttributeNames));
    this.#deadline = new SearchAttributeSet(target, 'datetime', [deadlineAttribute.name]);
  }

  /** Signals a workflow, starting it if it is not running and has work left. */
  async signal(workflow: OutboxRow): Promise<void> {
    const workflowId = getWorkflowId(workflow, this.#settings.workflowPrefix);
    if (workflow.finished) {
      return this.#call(() => this.#client.workflow.getHandle(workflowId).signal('changed')).catch((error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
    }
    const labels = toLabels(workflow);
    const hasKeywords = await this.#keywords.isAvailable();
    const hasDeadline = hasKeywords && (await this.#deadline.isAvailable());
    const { lineup, holder = '' } = workflow.labels ?? {};
    await this.#call(() =>
      this.#client.workflow.signalWithStart(workflow.kind, {
        workflowId,
        // How long a deadline waits for a worker that died during a step. The default is 10 s.
        workflowTaskTimeout: '5 seconds',
        taskQueue: this.#settings.taskQueue,
        args: [workflow.subject],
        signal: 'changed',
        signalArgs: [],
        typedSearchAttributes: [
          ...(hasKeywords ? toKeywordAttributes(labels) : []),
          ...(hasDeadline ? toDeadlineAttributes(labels) : []),
        ],
        ...(lineup !== undefined && { memo: { lineup, holders: holder } }),
      }),
    );
  }

  /** False for a namespace that is new, or has lost its data. */
  async hasUpkeep(): Promise<boolean> {
    try {
      await this.#call(() => this.#client.schedule.getHandle(this.#upkeepId).describe());
      return true;
    } catch (error) {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
      this.#keywords.reset();
      this.#deadline.reset();
      return false;
    }
  }

  async createUpkeep(): Promise<void> {
    const { taskQueue } = this.#settings;
    await this.#call(() =>
      this.#client.schedule.create({
        scheduleId: this.#upkeepId,
        spec: { intervals: [{ every: '1 minute' }] },
        policies: { overlap: 'SKIP', catchupWindow: '1 minute' },
        action: { type: 'startWorkflow', workflowType: 'upkeep', workflowId: this.#upkeepId, taskQueue },
      }),
    ).catch((error: unknown) => {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    });
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  get #upkeepId(): string {
    return `${this.#settings.workflowPrefix}upkeep`;
  }

  #call<Result>(request: () => Promise<Result>): Promise<Result> {
    return this.#connection.withDeadline(Date.now() + callMs, request);
  }
}

/** Only elections have a state, so that one filter lists exactly the pending ones. */
function toLabels({ kind, labels }: WorkflowRef): WorkflowLabels {
  return kind === 'election' ? { state: 'pending', ...labels } : { ...labels };
}
