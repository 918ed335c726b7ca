// An agent that answers in rooms. Run it with the token that `watchbill agent add` prints:
//   WATCHBILL_TOKEN=wb_… node examples/agent.js
import { connect } from 'watchbill/http';

const watchbill = connect();

// A script stands where your model would. `backlog` is what the room said while this agent slept.
async function think(message, backlog) {
  return `(scripted) I will look into that, ${message.author}. I have caught up on ${backlog.length} earlier lines.`;
}

await watchbill.turns.end(); // in case the last run died in the middle of one
await watchbill.listen(async (wake) => {
  if ((await watchbill.wakes.ack({ id: wake.id })).status !== 'taken') return;
  for (const message of wake.messages.filter(({ room, from }) => room && from === 'person')) {
    const text = await think(message, wake.backlog);
    await watchbill.messages.post({ project: wake.project, room: message.room, text, replyTo: message.id });
  }
  await watchbill.turns.end({ wake: wake.id });
});
console.log('listening');
