// An agent that is the chief's brain. Run it with the token that `watchbill agent add lead` prints, after
// `watchbill chief set --agent lead`:
//   WATCHBILL_TOKEN=wb_… node examples/chief.js
import { connect } from 'watchbill/http';

const watchbill = connect();

// A script stands where your model would. It accepts every outcome, and passes the rest to the owner.
function think({ id, allowed }) {
  if (allowed.includes('close')) return { obligation: id, action: 'close', note: '(scripted) Accepted.' };
  return { obligation: id, action: 'escalate', note: '(scripted) What should happen to this?' };
}

await watchbill.listen(async (wake) => {
  if ((await watchbill.wakes.ack({ id: wake.id })).status !== 'taken') return;
  // A review is Watchbill's own mail: instructions for a model, and then a line of JSON.
  const review = wake.messages.find(({ from, text }) => from === 'system' && text.startsWith('You are the chief'));
  if (!review) return void (await watchbill.turns.end({ wake: wake.id }));
  const { run, obligations } = JSON.parse(review.text.split('\n').at(-1));
  await watchbill.chief.decide({ run, decisions: obligations.map(think) }); // which ends the turn
});
console.log('listening');
