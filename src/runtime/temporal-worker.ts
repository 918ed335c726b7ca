import { fileURLToPath } from 'node:url';
import { DefaultLogger, makeTelemetryFilterString, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createTimerActivities } from '../activities/timers.ts';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import type { Context } from './operation.ts';
import type { TemporalSettings } from './temporal.ts';
import { getTemporalTarget } from './temporal-target.ts';

export interface RunningWorker {
  /** Lets running activities finish, then disconnects. */
  stop(): Promise<void>;
}

// The same file whether this module runs from src/ or from dist/.
const codePath = fileURLToPath(new URL('../../dist/workflow-bundle.js', import.meta.url));

export async function runWorker(context: Context, settings: TemporalSettings): Promise<RunningWorker> {
  installRuntime(context);
  const { namespace, connectionOptions } = getTemporalTarget(settings);
  const connection = await NativeConnection.connect(connectionOptions).catch((cause: unknown): never => {
    const address = connectionOptions.address ?? 'localhost:7233';
    const message = `Temporal does not answer at ${address} (${getErrorMessage(cause)}). Start it, or correct WATCHBILL_TEMPORAL_ADDRESS or TEMPORAL_ADDRESS.`;
    throw new WatchbillError('temporal_unavailable', message, { cause });
  });
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue: settings.taskQueue,
    workflowBundle: { codePath },
    activities: createTimerActivities(context),
    // How long a timer waits for the worker that last ran its workflow, which may be dead. The default is 10 s.
    stickyQueueScheduleToStartTimeout: '2 seconds',
    shutdownGraceTime: '5 seconds',
    shutdownForceTime: '10 seconds',
  });
  // Deliberately unhandled: a process whose worker has failed must exit instead of reporting healthy.
  const running = worker.run();
  return {
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      // If Temporal is unreachable, shutdown fails. The worker's tasks then time out and run elsewhere.
      await running
        .then(() => connection.close())
        .catch((error: unknown) => context.warn(error, 'The worker stopped without handing back its tasks'));
    },
  };
}

function installRuntime({ warn }: Context): void {
  try {
    Runtime.install({
      shutdownSignals: [],
      logger: new DefaultLogger('WARN', ({ message, meta }) =>
        warn(meta?.error ?? 'no detail', `Temporal worker: ${message}`),
      ),
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
      },
    });
  } catch {
    // A process has one Runtime. If the host or an earlier worker has installed it, that one is used.
  }
}
