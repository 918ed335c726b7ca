// A chat server that embeds Watchbill: its own tables, routes and bots, with no Watchbill server and no tokens.
//   DATABASE_URL=postgres://… TEMPORAL_ADDRESS=localhost:7233 node examples/chat-server.js
//   curl 'localhost:3000/support?as=customer' -d 'Where is my invoice?'
//   curl localhost:3000/support
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import { createClient, migrate, WatchbillError } from 'watchbill/client';
import { startWorker } from 'watchbill/worker';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query('create table if not exists lines (id serial primary key, room text, author text, text text)');
await migrate();

// Watchbill's notices go to this server's log.
const options = { channels: { log: (parcel) => console.log(`notice: ${parcel.text}`) } };
const [watchbill, worker] = await Promise.all([createClient(options), startWorker(options)]);
if ((await watchbill.channels.list()).channels.length === 0)
  await watchbill.channels.add({ kind: 'host', name: 'log' });

/** The line and its election are stored together, or not at all. */
async function say(speaker, author, message) {
  const connection = await pool.connect();
  try {
    await connection.query('begin');
    await connection.query('insert into lines (room, author, text) values ($1, $2, $3)', [
      message.room,
      author,
      message.text,
    ]);
    const posted = await speaker.within(connection).messages.post(message);
    // A bot's answer is held back when another has answered first.
    await connection.query(posted.id ? 'commit' : 'rollback');
    return posted;
  } catch (error) {
    await connection.query('rollback');
    throw error;
  } finally {
    connection.release();
  }
}

const bots = [
  { name: 'billing', role: 'Invoices, refunds and payments' },
  { name: 'shipping', role: 'Parcels, delivery and tracking' },
];
await watchbill.rooms.sync({ name: 'support', agents: bots });
for (const { name } of bots) {
  await watchbill.listen(name, async ({ messages }) => {
    // A reply also acknowledges the wake, which is all that a bot this quick needs.
    for (const { id, room } of messages.filter(({ room, from }) => room && from === 'person')) {
      await say(watchbill.as(name), name, { room, text: `(scripted) This is ${name}. I am on it.`, replyTo: id });
    }
  });
}

const server = createServer(async (request, response) => {
  const url = new URL(request.url, 'http://localhost');
  const room = url.pathname.slice(1);
  const author = url.searchParams.get('as') ?? 'guest';
  try {
    const result =
      request.method === 'POST'
        ? await say(watchbill, author, { room, author, text: await text(request) })
        : (await pool.query('select author, text from lines where room = $1 order by id', [room])).rows;
    response.setHeader('content-type', 'application/json').end(JSON.stringify(result));
  } catch (error) {
    response
      .writeHead(error instanceof WatchbillError ? 400 : 500, { 'content-type': 'text/plain' })
      .end(error.message);
  }
});
server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => server.close(() => Promise.all([worker.stop(), watchbill.close(), pool.end()])));
}
