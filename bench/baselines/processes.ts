import { fileURLToPath } from 'node:url';
import type { Bench } from '../harness/bench.ts';
import { createDatabase } from '../harness/database.ts';
import { Http } from '../harness/http.ts';
import { type Environment, startNode } from '../harness/node-process.ts';
import type { Question } from '../harness/questions.ts';
import { EventWaiters } from '../harness/wait.ts';

export interface BareServer {
  readonly http: Http;
  readonly databaseUrl: string;
  /** Awaits `cause`, and returns the time from its start until the question's event arrived. */
  timeWakeMs(question: Question, cause: () => Promise<unknown>): Promise<number>;
}

export async function startBareServer(bench: Bench): Promise<BareServer> {
  const { url: databaseUrl } = await createDatabase(bench);
  const { url } = await startScript<{ url: string }>(bench, 'server.ts', { DATABASE_URL: databaseUrl });
  const http = new Http(bench.scope, url);
  const wakes = new EventWaiters<number>('an event with');
  await http.events<Question>('/wakes', '', ({ text }, atMs) => wakes.emit(text, atMs));
  return {
    http,
    databaseUrl,
    async timeWakeMs({ text }, cause) {
      const startMs = performance.now();
      const [atMs] = await Promise.all([wakes.expect(text), cause()]);
      return atMs - startMs;
    },
  };
}

export async function startBareWorker(bench: Bench, env: Environment = {}): Promise<void> {
  await startScript(bench, 'worker.ts', { TEMPORAL_ADDRESS: bench.temporalAddress, TASK_QUEUE: bench.name, ...env });
}

async function startScript<Ready>(bench: Bench, name: string, env: Environment): Promise<Ready> {
  const args = [fileURLToPath(new URL(name, import.meta.url))];
  return (await startNode<Ready>(bench, { name, args, env })).ready;
}
