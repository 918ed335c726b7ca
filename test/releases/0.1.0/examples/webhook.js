// Prints the notices that a webhook channel delivers. With WEBHOOK_SECRET it also checks their signatures.
//   node examples/webhook.js
//   watchbill channel add webhook http://127.0.0.1:4000
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const { PORT = 4000, WEBHOOK_SECRET } = process.env;

const server = createServer(async (request, response) => {
  try {
    const body = await text(request);
    const delivery = WEBHOOK_SECRET ? new Webhook(WEBHOOK_SECRET).verify(body, request.headers) : JSON.parse(body);
    console.log(`${request.headers['webhook-id']} ${delivery.text}`);
    response.writeHead(204).end();
  } catch (error) {
    console.error(`Refused a request: ${error.message}`);
    response.writeHead(400).end();
  }
});
server.listen(PORT, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
