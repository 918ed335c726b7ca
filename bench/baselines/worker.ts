// A Temporal worker with the SDK's default settings.
import { fileURLToPath } from 'node:url';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

const activities = {
  async route(): Promise<number> {
    return (await pool.query("select agent from members where room = 'lobby' order by agent")).rows[0].agent;
  },
  async claim(id: number, agent: number): Promise<void> {
    await pool.query("insert into elections values ($1, $2, 'pending')", [id, agent]);
  },
  async wake(id: number, agent: number, text: string): Promise<void> {
    await pool.query("select pg_notify('wakes', $1)", [JSON.stringify({ id, agent, text })]);
  },
  async settle(id: number): Promise<void> {
    await pool.query("update elections set state = 'served' where message_id = $1", [id]);
  },
};
export type Activities = typeof activities;

Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: process.env.TASK_QUEUE ?? '',
  workflowsPath: fileURLToPath(new URL('./workflows.ts', import.meta.url)),
  activities,
});
console.log('{}');
await worker.run();
