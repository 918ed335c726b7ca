// An agent that works on items. Run it with the token that `watchbill agent add NAME --takes-work` prints:
//   WATCHBILL_TOKEN=wb_… node examples/worker.js
import { connect } from 'watchbill/http';

const watchbill = connect();

// A script stands where your model would. It needs the owner for any item whose title ends in "?".
async function work(item) {
  const answer = item.notes.findLast(({ kind }) => kind === 'answer');
  if (item.title.endsWith('?') && !answer) return { kind: 'blocked', text: '(scripted) I need your decision.' };
  return { kind: 'outcome', text: `(scripted) Done${answer ? ', as you decided' : ''}.` };
}

async function take(ref) {
  try {
    const { fence } = await watchbill.items.claim({ ref });
    await watchbill.items.report({ ref, fence, ...(await work(await watchbill.items.get({ ref }))) });
  } catch (error) {
    // The mail was about an item that is finished or someone else's, or the claim was taken away meanwhile.
    if (error.code !== 'conflict' && error.code !== 'stale_fence') throw error;
  }
}

await watchbill.turns.end(); // in case the last run died in the middle of one
await watchbill.listen(async (wake) => {
  if ((await watchbill.wakes.ack({ id: wake.id })).status !== 'taken') return;
  // An invitation and the owner's answer both name their item, and claiming what one holds gives the same fence.
  for (const ref of new Set(wake.messages.flatMap(({ item }) => item ?? []))) await take(ref);
  await watchbill.turns.end({ wake: wake.id });
});
console.log('listening');
