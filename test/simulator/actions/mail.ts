import { fireHook, processWake } from '../agents.ts';
import { roomNames } from '../fleet.ts';
import { type ActionContext, type Actions, defineAction, pickWithAgent } from './action.ts';

function createMessageText({ world, random }: ActionContext): string {
  return world.createText(random.nextBoolean(0.8) ? '?' : '.', random.nextBoolean(0.05) ? 3_000 : 0);
}

export const roomActions: Actions = {
  postAsPerson: defineAction(6, async (context) => {
    const { world, random, owner, agent, project } = context;
    const prefix = random.pickOne(['', '', '', `@${agent.name} `, '@all ']);
    const author = random.pickOne(['pat', 'sam']);
    for (let remainingLines = random.pickOne([1, 1, 2]); remainingLines > 0; remainingLines--) {
      const text = prefix + createMessageText(context);
      const { id } = await owner.messages.post({ project, room: roomNames[project], author, text });
      if (id) world.fleet.messageIds.push(id);
    }
  }),
  postAsAgent: defineAction(2, (context) => {
    const { world, random, client, project } = context;
    const text = `@${random.pickOne(world.fleet.agents).name} ${createMessageText(context)}`;
    return client.messages.post({ project, room: roomNames[project], text });
  }),
  replyUnprompted: defineAction(1, ({ world, random, client }) =>
    client.messages.reply({ id: random.pickRecent(world.fleet.messageIds), text: world.createText('.') }),
  ),
  passElection: defineAction(1, ({ world, random, client }) =>
    client.elections.pass({ messageId: random.pickRecent(world.fleet.messageIds) }),
  ),
  changeMembership: defineAction(1.5, ({ random, owner, agent, project }) =>
    owner.rooms.update({ project, name: roomNames[project], [random.pickOne(['add', 'remove'])]: [agent.name] }),
  ),
  configureRoom: defineAction(0.5, ({ random, owner, project }) =>
    owner.rooms.update({
      project,
      name: roomNames[project],
      routing: random.pickOne(['one-of-us', 'each']),
      catchUp: random.pickOne(['backlog', 'wake']),
    }),
  ),
  synchronizeRoom: defineAction(0.3, ({ world, owner, project }) => {
    const agents = world.fleet.agents
      .filter(({ projects }) => projects.includes(project))
      .map(({ name }) => ({ name }));
    return owner.rooms.sync({ project, name: roomNames[project], agents });
  }),
};

export const mailActions: Actions = {
  sendAsOwner: defineAction(5, (context) =>
    context.owner.messages.send({ project: context.project, to: context.agent.name, text: createMessageText(context) }),
  ),
  sendAsAgent: defineAction(4, (context) => {
    const { world, random, client, project } = context;
    const to = random.pickOne([...world.fleet.agents.map(({ name }) => name), 'owner', 'steering']);
    return client.messages.send({ project, to, text: createMessageText(context) });
  }),
  repairMail: defineAction(0.7, ({ random, owner, agent, project }) =>
    owner.mail[random.pickOne(['resend', 'withdraw'])]({ project, agent: agent.name }),
  ),
  moveSteeringMail: defineAction(0.3, ({ owner, project }) => owner.mail.steering({ project })),
};

export const turnActions: Actions = {
  processWake: defineAction(4, ({ world, random }) =>
    processWake(world, random.pickOne(world.fleet.agents.filter(({ inbox }) => inbox.length > 0)), random),
  ),
  fireHook: defineAction(4, ({ world, random }) => {
    const agent = random.pickOne(world.fleet.agents.filter(({ transport }) => transport === 'operator'));
    const event = random.pickOne([
      'prompt',
      'prompt',
      'stop',
      'stop',
      'call-start',
      'call-end',
      'permission',
      'session-end',
    ]);
    return fireHook(world, agent, event, random);
  }),
};

export const sessionActions: Actions = {
  startSession: defineAction(2, async ({ world, agent, client, project }) => {
    const { session } = await client.sessions.start({ project });
    world.fleet.sessions.push({ agentName: agent.name, id: session });
  }),
  sendToSession: defineAction(3, (context) => {
    const { id, agent } = pickWithAgent(context, context.world.fleet.sessions);
    return context.owner.messages.send({ project: agent.projects[0], to: id, text: createMessageText(context) });
  }),
  endSession: defineAction(3, (context) => {
    const { id, client } = pickWithAgent(context, context.world.fleet.sessions);
    return context.random.pickOne([client, context.owner]).sessions.end({ session: id });
  }),
  parkSession: defineAction(2, ({ client, project }) => client.sessions.park({ project, reason: 'A review.' })),
  startToolCall: defineAction(1, ({ client }) => client.toolCalls.start({ callId: 'call-1', name: 'Bash' })),
  finishToolCall: defineAction(1, ({ client }) => client.toolCalls.finish({ callId: 'call-1' })),
  endTurn: defineAction(1, ({ client }) => client.turns.end()),
};
