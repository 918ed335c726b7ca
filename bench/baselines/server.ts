// The minimal server that stores a message durably and notifies an agent.
import type { ServerResponse } from 'node:http';
import { fastify } from 'fastify';
import pg from 'pg';
import type { Question } from '../harness/questions.ts';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query(`
  create table members (room text, agent int, primary key (room, agent));
  create table messages (id serial primary key, room text, author text, text text);
  create table elections (message_id int primary key, holder int, state text);
  create table wakes (message_id int primary key, agent int);
  create table outbox (message_id int primary key);
  insert into members select 'lobby', generate_series(1, 9)`);

let stream: ServerResponse | undefined;
const listener = new pg.Client(process.env.DATABASE_URL);
await listener.connect();
await listener.on('notification', ({ payload }) => stream?.write(`data: ${payload}\n\n`)).query('listen wakes');

const app = fastify();
app.get('/wakes', (_, postReply) => {
  stream = postReply.hijack().raw.writeHead(200, { 'content-type': 'text/event-stream' });
  stream.flushHeaders();
});
app.post<{ Body: Question }>('/messages', async ({ body: { author, text } }) => {
  const client = await pool.connect();
  await client.query('begin');
  const [{ agent }] = (await client.query("select agent from members where room = 'lobby' order by agent")).rows;
  const insertMessage = "insert into messages (room, author, text) values ('lobby', $1, $2) returning id";
  const [{ id }] = (await client.query(insertMessage, [author, text])).rows;
  await client.query("insert into elections values ($1, $2, 'pending')", [id, agent]);
  await client.query('insert into wakes values ($1, $2)', [id, agent]);
  await client.query('insert into outbox values ($1)', [id]);
  await client.query("select pg_notify('wakes', $1)", [JSON.stringify({ id, agent, text })]);
  await client.query('commit');
  client.release();
  return { id };
});

console.log(JSON.stringify({ url: await app.listen({ host: '127.0.0.1', port: 0 }) }));
