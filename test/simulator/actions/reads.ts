import { roomNames } from '../fleet.ts';
import { type Action, type Actions, defineAction } from './action.ts';

/** Reads, and writes that nothing waits for. They must succeed or be refused in every state. */
const calls: readonly Action['run'][] = [
  ({ owner, project }) => owner.agents.list({ project }),
  ({ owner, project }) => owner.rooms.list({ project }),
  ({ owner, project }) => owner.items.list({ project }),
  ({ owner, project }) => owner.seats.list({ project }),
  ({ owner, project }) => owner.chief.get({ project }),
  ({ owner, project }) => owner.recap.get({ project }),
  ({ owner, project }) => owner.history.get({ project }),
  ({ owner, project }) => owner.status.get({ project }),
  ({ owner, project }) => owner.policy.get({ project }),
  ({ owner, project }) => owner.elections.figures({ project }),
  ({ owner }) => owner.projects.list(),
  ({ owner }) => owner.machines.list(),
  ({ owner }) => owner.bridges.list(),
  ({ owner, agent, project }) => owner.launches.preview({ project, agent: agent.name }),
  ({ owner, agent, project }) => owner.evidence.get({ project, of: agent.name }),
  ({ owner, project }) => owner.messages.preview({ project, room: roomNames[project], text: 'Who knows?' }),
  ({ world, random, owner }) => owner.messages.get({ id: random.pickRecent(world.fleet.messageIds) }),
  ({ world, random, owner }) => owner.elections.get({ messageId: random.pickRecent(world.fleet.messageIds) }),
  async ({ random, owner, project }) =>
    owner.chief.run({ project, id: random.pickOne((await owner.chief.runs({ project })).runs).id }),
  async ({ owner, client, project }) => {
    await owner.documents.save({ project, name: 'plan', body: 'The plan.' });
    await client.documents.get({ project, name: 'plan' });
    await client.documents.list({ project });
  },
  async ({ owner, agent }) => {
    const { id } = await owner.tokens.create({ kind: 'chat', name: `chat-${agent.name}` });
    await owner.tokens.list();
    await owner.tokens.revoke({ id });
  },
  async ({ world, random, owner, client, project }) => {
    const name = random.pickOne(['Cache eviction', 'Cache eviction fixes', 'Login redirect']);
    await client.topics.record({ project, run: `run-${random.nextInteger(3)}`, topics: [{ name }] });
    await owner.topics.list({ project });
    const method = random.pickOne(['cover', 'uncover', 'promote']);
    if (method !== 'promote') return owner.topics[method]({ project, name });
    return world.fleet.items.push({ ref: (await owner.topics.promote({ project, name })).ref, project });
  },
];

export const readActions: Actions = {
  readState: defineAction(2.5, (context) => context.random.pickOne(calls)(context)),
};
