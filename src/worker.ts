import { Engine } from './runtime/engine.ts';
import { type Options, resolveOptions } from './runtime/options.ts';
import { type RunningWorker, runWorker } from './runtime/temporal-worker.ts';

export type { Options, RunningWorker };

/** Runs Watchbill's workflows and their activities. Any number may run against one database and task queue. */
export async function startWorker(options: Options = {}): Promise<RunningWorker> {
  const resolved = resolveOptions(options);
  const engine = await Engine.start({ ...resolved, servesAgents: false });
  try {
    const worker = await runWorker(engine.context, resolved);
    return { stop: () => worker.stop().finally(() => engine.stop()) };
  } catch (error) {
    await engine.stop();
    throw error;
  }
}
