import { type ActionContext, type Actions, defineAction, pickItem, pickWithAgent } from './action.ts';

async function createItem({ world, random, owner, agent, project }: ActionContext): Promise<string> {
  const candidates = world.fleet.items.filter((item) => item.project === project);
  const { ref } = await owner.items.create({
    project,
    title: world.createText('.'),
    accept: random.pickOne(['review', 'review', 'auto', 'landed']),
    after: candidates.length > 0 && random.nextBoolean(0.15) ? [random.pickRecent(candidates).ref] : [],
    assign: random.nextBoolean(0.3) ? agent.name : undefined,
  });
  world.fleet.items.push({ ref, project });
  return ref;
}

const pickClaim = (context: ActionContext) => pickWithAgent(context, context.world.fleet.claims);

export const itemActions: Actions = {
  createItem: defineAction(4, createItem),
  claimItem: defineAction(4, async (context) => {
    const { ref } = pickItem(context);
    const { fence } = await context.client.items.claim({ project: context.project, ref });
    context.world.fleet.claims.push({ agentName: context.agent.name, ref, fence, session: undefined });
  }),
  claimNextItem: defineAction(2, async ({ world, agent, client, project }) => {
    const { item } = await client.items.next({ project });
    if (item) world.fleet.claims.push({ agentName: agent.name, ref: item.ref, fence: item.fence, session: undefined });
  }),
  reportBlocked: defineAction(3, (context) => {
    const { client, ref, fence } = pickClaim(context);
    return client.items.report({ ref, fence, kind: 'blocked', text: context.world.createText('?') });
  }),
  reportOutcome: defineAction(2, (context) => {
    const { client, ref, fence } = pickClaim(context);
    return client.items.report({ ref, fence, kind: 'outcome', text: context.world.createText('.') });
  }),
  addNote: defineAction(0.7, (context) => {
    const { client, ref, fence } = pickClaim(context);
    return client.items.note({ ref, fence, text: context.world.createText('.') });
  }),
  releaseClaim: defineAction(1, (context) => {
    const { client, ref, fence } = pickClaim(context);
    return context.random.nextBoolean() ? client.items.release({ ref, fence }) : context.owner.items.release({ ref });
  }),
  updateItem: defineAction(1.5, (context) => {
    const blocked = `Owner ${context.world.createText('.')}`;
    const change = context.random.pickOne([
      { blocked },
      { blocked },
      { blocked: null },
      { frozen: true },
      { frozen: false },
    ]);
    return context.owner.items.update({ ...pickItem(context), ...change });
  }),
  assignItem: defineAction(1, (context) =>
    context.owner.items.assign({
      ...pickItem(context),
      agent: context.random.nextBoolean(0.8) ? context.agent.name : null,
    }),
  ),
  reviewItem: defineAction(1.5, (context) =>
    context.owner.items[context.random.pickOne(['accept', 'cancel', 'reopen'])](pickItem(context)),
  ),
  importItems: defineAction(0.3, async ({ world, owner, project }) => {
    const entries = [{ title: world.createText('.') }, { title: world.createText('.'), afterEntries: [0] }];
    const { items } = await owner.items.import({ project, items: entries });
    world.fleet.items.push(...items.map(({ ref }) => ({ ref, project })));
  }),
};

export const landingActions: Actions = {
  landPullRequest: defineAction(4, (context) => {
    const { client, ref, fence } = pickClaim(context);
    const pullRequest = `${context.world.url}/acme/shop/pull/${context.random.pickOne([1, 2])}`;
    return client.items.land({ ref, fence, pullRequest });
  }),
  changePullRequest: defineAction(3, async ({ world, random }) => {
    const number = random.pickOne([1, 2]);
    const state = random.pickOne(['MERGED', 'MERGED', 'CLOSED', 'OPEN', 'unavailable']);
    world.fleet.pullRequestStates[number] = state;
    world.log(`  pull request ${number} becomes ${state}`);
  }),
};

export const noticeActions: Actions = {
  answerNotice: defineAction(5, async ({ world, random, owner }) => {
    const { notices } = await owner.notices.list({ questions: random.nextBoolean(0.8) });
    const { id, item, project } = random.pickOne(notices);
    // The oracle compares the item's block before the answer with the question that is answered.
    if (item) await owner.items.get({ project, ref: item });
    return owner.notices.answer({ id, text: world.createText('.') });
  }),
  createNotice: defineAction(0.7, ({ world, client, project }) =>
    client.notices.create({ project, text: world.createText('.') }),
  ),
  readNotice: defineAction(0.4, async ({ random, owner }) =>
    owner.notices.read({ ids: [random.pickRecent((await owner.notices.list()).notices).id] }),
  ),
  changeChannelStatus: defineAction(0.7, async ({ world, random }) => {
    world.fleet.channelStatus = random.pickOne([200, 200, 503, 404]);
    world.log(`  the channel returns ${world.fleet.channelStatus}`);
  }),
  retryChannel: defineAction(0.3, async ({ random, owner }) =>
    owner.channels.retry({ id: random.pickOne((await owner.channels.list()).channels).id }),
  ),
};

export const supervisionActions: Actions = {
  setChief: defineAction(1.5, ({ random, owner, agent, project }) => {
    const brain = random.pickOne(['rules', 'model', 'model', 'agent', 'agent', 'off']);
    return owner.chief.set({ project, brain, agent: brain === 'agent' ? agent.name : undefined });
  }),
  rotateChief: defineAction(0.3, ({ owner, project }) => owner.chief.rotate({ project })),
  decideAsOwner: defineAction(1.5, async ({ random, owner, agent, project }) => {
    const { id } = random.pickOne((await owner.obligations.list({ project, pending: true })).obligations);
    const action = random.pickOne([
      'close',
      'release',
      'abandon',
      'assign',
      'retire',
      'resend',
      'defer',
      'escalate',
      'park',
    ]);
    const parameters = { agent: action === 'assign' ? agent.name : null, minutes: action === 'defer' ? 60 : null };
    return owner.chief.decide({ project, decisions: [{ obligation: id, action, note: 'A decision.', ...parameters }] });
  }),
  takeSeat: defineAction(2, async ({ world, agent, client, project }) => {
    await client.seats.take({ project });
    world.fleet.seats.push({ agentName: agent.name, project });
  }),
  leaveSeat: defineAction(0.4, ({ owner, project }) => owner.seats.leave({ project })),
  mendAsSeat: defineAction(3, async (context) => {
    const { client, project } = pickWithAgent(context, context.world.fleet.seats);
    const { findings } = await client.report.get({ project });
    const { id } = context.random.pickOne(findings.filter(({ mendable }) => mendable));
    return client.report.mend({ project, id });
  }),
  handleFinding: defineAction(1, async ({ random, owner, project }) => {
    const { id } = random.pickOne((await owner.report.get({ project })).findings);
    return owner.report[random.pickOne(['mend', 'mend', 'dismiss'])]({ project, id });
  }),
};
