import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { lockAgent, lockAgents } from '../agents/lock.ts';
import { getAgentByName } from '../agents/queries.ts';
import { revokeStreams } from '../agents/stream-hosts.ts';
import { getNextCursor, id, label, next, pageInput, time } from '../fields.ts';
import { listRunners } from '../machines/queries.ts';
import { type Grant, issueToken, listTokens, revokeToken } from './queries.ts';
import { reissueToken } from './reissue.ts';
import { createSignInCode, reissueSignInCode } from './sign-in.ts';

const kind = z.enum(['owner', 'chat', 'agent']);
const tokenOutput = z.object({ id, kind: kind.or(z.literal('machine')), name: z.string() });

async function createTokenResult(
  call: Call,
  token: Omit<z.output<typeof tokenOutput>, 'id'>,
): Promise<{ id: string; token: string }> {
  const buildGrant = async (): Promise<Grant> => {
    if (token.kind === 'owner') return { kind: 'owner', label: token.name };
    if (token.kind === 'chat') return { kind: 'chat', label: token.name, projectId: (await call.project()).id };
    const agent = await getAgentByName(call.tx, token.name);
    return { kind: 'agent', label: agent.name, agentId: agent.id };
  };
  return issueToken(call.tx, await buildGrant());
}

const signInPrefix = '/#code=';

export const tokens = {
  create: defineOperation({
    summary: 'Make a token. A chat token may post as people in one project; an agent token acts as the agent `name`.',
    callers: ['owner'],
    effect: 'write',
    input: { kind, name: label },
    output: tokenOutput.extend({ token: z.string().describe('Shown only now.') }),
    run: async (call, { kind, name }) => ({ kind, name, ...(await createTokenResult(call, { kind, name })) }),
    secrets: { fields: ['token'], reissue: ({ tx }, _, hashes) => reissueToken(tx, hashes.token) },
  }),

  signIn: defineOperation({
    summary: 'Make a link that signs one browser in to the dashboard, once and within the hour.',
    callers: ['owner'],
    effect: 'write',
    input: {},
    output: z.object({ path: z.string().describe('To follow the server’s address.') }),
    run: async ({ tx }) => ({ path: `${signInPrefix}${createSignInCode(tx)}` }),
    secrets: {
      fields: ['path'],
      extractSecret: (path) => path.slice(signInPrefix.length),
      reissue: async ({ tx }, _, hashes) => ({ path: `${signInPrefix}${await reissueSignInCode(tx, hashes.path)}` }),
    },
  }),

  list: defineOperation({
    summary: 'List the tokens that work, without their secrets.',
    callers: ['owner'],
    effect: 'read',
    input: pageInput,
    output: z.object({ tokens: z.array(tokenOutput.extend({ createdAt: time })), next }),
    async run({ tx }, { after, limit }) {
      const rows = await listTokens(tx, after, limit);
      return {
        tokens: rows.map((row) => ({
          id: row.id,
          kind: row.kind,
          name: row.label,
          createdAt: toIsoTimestamp(row.createdAtMs),
        })),
        next: getNextCursor(rows, limit, (row) => row.id),
      };
    },
  }),

  revoke: defineOperation({
    summary: 'Make a token stop working, on its open streams too.',
    callers: ['owner'],
    effect: 'write',
    input: { id },
    output: tokenOutput,
    async run({ tx }, input) {
      const token = await revokeToken(tx, input.id);
      if (!token)
        throw new WatchbillError('not_found', `There is no token "${input.id}". See \`watchbill token list\`.`);
      if (token.agentId !== null) revokeStreams(tx, await lockAgent(tx, token.agentId));
      if (token.kind === 'machine') {
        const relayedAgentIds = (await listRunners(tx)).map((agent) => agent.id);
        for (const agent of await lockAgents(tx, relayedAgentIds)) revokeStreams(tx, agent);
      }
      return { id: token.id, kind: token.kind, name: token.label };
    },
  }),
};
