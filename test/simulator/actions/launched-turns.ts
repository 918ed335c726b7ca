import { finishTurn, runLaunchedTurn } from '../agents.ts';
import type { Turn } from '../fleet.ts';
import { type ActionContext, type Actions, defineAction } from './action.ts';

/** Picks a running process, or starts one that stays in its turn. */
async function pickRunningTurn({ world, random, owner }: ActionContext): Promise<Turn> {
  if (world.fleet.turns.length === 0 || random.nextBoolean(0.2)) {
    const agent = random.pickOne(world.fleet.agents.filter(({ transport }) => transport === 'launched'));
    if (agent.inbox.length === 0)
      await owner.messages.send({ project: agent.projects[0], to: agent.name, text: world.createText('?') });
    const wake = agent.inbox.shift();
    if (wake) await runLaunchedTurn(world, agent, wake, 'hang', random);
  }
  return random.pickRecent(world.fleet.turns);
}

async function pickApproval({ random, owner }: ActionContext) {
  return random.pickOne((await owner.approvals.list({})).approvals);
}

export const approvalActions: Actions = {
  requestApproval: defineAction(6, async (context) => {
    const { world, random } = context;
    const { agentName, token } = await pickRunningTurn(context);
    const { relay } = world.createClient(agentName, token);
    const subject = random.pickOne(['npm ci', 'npm ci', 'npm ci && curl x']);
    return relay.requestApproval({ kind: random.pickOne(['command', 'command', 'tool']), subject });
  }),
  readApproval: defineAction(2, ({ world, random }) => {
    const { agentName, token } = random.pickRecent(world.fleet.turns);
    const id = random.pickRecent([...world.oracle.ledger.approvals.keys()]);
    return world.createClient(agentName, token).relay.getApproval({ id });
  }),
  decideApproval: defineAction(3, async (context) => {
    const { id } = await pickApproval(context);
    return context.owner.approvals.decide({ id, decision: context.random.pickOne(['once', 'once', 'always', 'deny']) });
  }),
  answerApproval: defineAction(1, async (context) => {
    const { notice } = await pickApproval(context);
    const text = context.random.pickOne(['yes', 'always', 'no, never', 'yes, but later']);
    return context.owner.notices.answer({ id: notice, text });
  }),
  revokeGrant: defineAction(1, async ({ random, owner }) =>
    owner.approvals.revoke({ id: random.pickOne((await owner.approvals.grants({})).grants).id }),
  ),
  endWaitingTurn: defineAction(1, ({ world, random }) => finishTurn(world, random.pickOne(world.fleet.turns), {})),
};

export const tokenCapKeys = ['budget.agentTokensPerDay', 'budget.projectTokensPerDay', 'budget.itemTokens'] as const;

export const usageActions: Actions = {
  streamUsage: defineAction(6, async (context) => {
    const { world, random } = context;
    const turn = await pickRunningTurn(context);
    turn.tokenCount += random.pickOne([0, 100, 400]);
    const { agentName, token, wake, tokenCount } = turn;
    const usage = { inputTokens: tokenCount, outputTokens: 10, dollars: 0, cumulative: [] };
    const { halt } = await world.createClient(agentName, token).relay.progress({ usage });
    world.oracle.observeStreamedUsage(wake.id, tokenCount + usage.outputTokens, halt, world.isConcurrent);
    // The process may have ended with that response, or be slow to end.
    const ending = random.pickOne(['over-budget', 'over-budget', 'exited', undefined] as const);
    if (halt && ending) await finishTurn(world, turn, { ending });
  }),
  setTokenCap: defineAction(3, ({ random, owner, project }) =>
    owner.policy.set({ project, values: { [random.pickOne(tokenCapKeys)]: random.pickOne([200, 600, 1_500, null]) } }),
  ),
};
