// Compiled inside a project that has installed the tarball. Each expected error shows that a type is not `any`.
import { type Client, createClient, migrate, type Wake, WatchbillError } from 'watchbill/client';
import { connect, type HttpClient } from 'watchbill/http';
import { type RunningWorker, startWorker } from 'watchbill/worker';

export async function embed(databaseUrl: string): Promise<readonly string[]> {
  await migrate({ databaseUrl });
  const worker: RunningWorker = await startWorker({ databaseUrl });
  // @ts-expect-error
  await startWorker({ databaseUrl: 5432 });
  const client: Client = await createClient({ databaseUrl });
  await client.listen('ada', (wake: Wake) => client.as('ada').wakes.ack({ id: wake.id }));
  // @ts-expect-error
  await client.messages.post({ room: 'lobby' });
  const { routing } = await client.messages.post({ room: 'lobby', text: 'Who knows the schema?' });
  await Promise.all([client.close(), worker.stop()]);
  return routing.woken;
}

export async function call(url: string, token: string): Promise<string> {
  const http: HttpClient = connect({ url, token });
  const item = await http.items.create({ title: 'Add an index' });
  // @ts-expect-error
  item.ref satisfies number;
  return item.ref;
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof WatchbillError ? error.code : undefined;
}
