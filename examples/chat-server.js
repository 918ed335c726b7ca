// A chat server that embeds Watchbill: its own HTTP routes and bots, with no Watchbill server and no tokens.
//   DATABASE_URL=postgres://… TEMPORAL_ADDRESS=localhost:7233 node examples/chat-server.js
//   curl 'localhost:3000/support?as=customer' -d 'Where is my invoice?'
//   curl localhost:3000/support
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createClient, migrate, WatchbillError } from 'watchbill/client';
import { startWorker } from 'watchbill/worker';

await migrate();
const [watchbill, worker] = await Promise.all([createClient(), startWorker()]);

const bots = { billing: 'Invoices, refunds and payments', shipping: 'Parcels, delivery and tracking' };
const unlessItExists = (error) => {
  if (error.code !== 'already_exists') throw error;
};
await watchbill.rooms.create({ name: 'support' }).catch(unlessItExists);
for (const [name, role] of Object.entries(bots)) {
  await watchbill.agents.create({ name, role, rooms: ['support'] }).catch(unlessItExists);
  await watchbill.listen(name, async ({ messages }) => {
    // A reply also acknowledges the wake, which is all that a bot this quick needs.
    for (const { id, room } of messages.filter(({ room, from }) => room && from === 'person')) {
      await watchbill.as(name).messages.post({ room, text: `(scripted) This is ${name}. I am on it.`, replyTo: id });
    }
  });
}

const server = createServer(async (request, response) => {
  const url = new URL(request.url, 'http://localhost');
  const room = url.pathname.slice(1);
  try {
    const result =
      request.method === 'POST'
        ? await watchbill.messages.post({
            room,
            author: url.searchParams.get('as') ?? 'guest',
            text: await text(request),
          })
        : await watchbill.messages.list({ room });
    response.setHeader('content-type', 'application/json').end(JSON.stringify(result));
  } catch (error) {
    response
      .writeHead(error instanceof WatchbillError ? 400 : 500, { 'content-type': 'text/plain' })
      .end(error.message);
  }
});
server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => server.close(() => Promise.all([worker.stop(), watchbill.close()])));
}
