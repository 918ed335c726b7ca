import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { WatchbillError } from '../common/errors.ts';
import type { Health } from '../domain/waits/health.ts';

/** One process's figures. prom-client's default set is left out: its event loop monitor wakes an idle process every 10 ms. */
export class Metrics {
  readonly #registry = new Registry();
  readonly contentType: string = this.#registry.contentType;
  readonly #calls = new Counter({
    name: 'watchbill_operations_total',
    help: 'Operations performed by this process, by their error code or ok.',
    labelNames: ['operation', 'outcome'],
    registers: [this.#registry],
  });
  readonly #seconds = new Histogram({
    name: 'watchbill_operation_seconds',
    help: 'How long they took.',
    labelNames: ['operation'],
    buckets: [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
    registers: [this.#registry],
  });

  /** `operation` must be a declared one, so that callers cannot add series. */
  time(operation: string, result: Promise<unknown>): void {
    const startedAtMs = performance.now();
    const record = (outcome: string): void => {
      this.#calls.inc({ operation, outcome });
      this.#seconds.observe({ operation }, (performance.now() - startedAtMs) / 1_000);
    };
    result.then(
      () => record('ok'),
      (error: unknown) => record(error instanceof WatchbillError ? error.code : 'internal'),
    );
  }

  text(health: Health): Promise<string> {
    return Registry.merge([createGauges(health), this.#registry]).metrics();
  }
}

function createGauges({ faults, queues }: Health): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name, help, labelNames, registers: [registry] });

  gauge('watchbill_healthy', '1 if /healthz is 200.').set(Number(faults.length === 0));
  const rows = gauge('watchbill_queue_pending', 'Rows waiting in a queue.', ['queue', 'drainer']);
  const age = gauge('watchbill_queue_oldest_seconds', 'Age of its oldest row.', ['queue', 'drainer']);
  for (const { name, drainer, pending, oldestSeconds } of queues) {
    rows.set({ queue: name, drainer }, pending);
    age.set({ queue: name, drainer }, oldestSeconds ?? 0);
  }

  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  gauge('process_resident_memory_bytes', 'Resident memory.').set(rss);
  gauge('nodejs_heap_size_used_bytes', 'Heap in use on the main thread.').set(heapUsed);
  new Counter({ name: 'process_cpu_seconds_total', help: 'CPU time.', registers: [registry] }).inc(
    (user + system) / 1e6,
  );
  return registry;
}
