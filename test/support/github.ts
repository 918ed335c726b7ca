import type { PullRequest } from '@octokit/graphql-schema';
import { schema as published } from '@octokit/graphql-schema';
import { buildClientSchema, graphql, type IntrospectionQuery } from 'graphql';
import { type Answer, startReceiver } from './web.ts';

/** Pull request fields, with GitHub's names. An Error as a value fails only that field. */
export interface Fields {
  state?: PullRequest['state'];
  headRefName?: string;
  /** Defaults to `mergedAt`, or else to the current time. */
  createdAt?: string;
  mergedAt?: string | null;
  mergeCommit?: { oid: string } | null | Error;
  autoMergeRequest?: { enabledAt?: string } | null | Error;
  mergeQueueEntry?: { state: NonNullable<PullRequest['mergeQueueEntry']>['state'] } | null | Error;
  /** Merge queue removal events, oldest first. */
  timelineItems?: { nodes: { reason: string | null }[] };
}

const schema = buildClientSchema(published.json as unknown as IntrospectionQuery, { assumeValid: true });

/** GitHub's GraphQL errors have a `type` field in addition to `message`. */
export function typedError(type: string, message: string) {
  return Object.assign(new Error(message), { type });
}

export const failures = {
  outage: { status: 502, headers: { 'content-type': 'text/html' }, body: '<html>Bad gateway</html>' },
  badToken: { status: 401, body: { message: 'Bad credentials' } },
  primaryLimit: (resetInSeconds: number): Answer => {
    const now = new Date();
    return {
      headers: {
        date: now.toUTCString(),
        'x-ratelimit-remaining': '0',
        'x-ratelimit-reset': String(Math.floor(now.getTime() / 1000) + resetInSeconds),
      },
      body: { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded for user ID 1.' }] },
    };
  },
  secondaryLimit: (retryAfterSeconds?: number): Answer => ({
    status: 403,
    headers: retryAfterSeconds === undefined ? {} : { 'retry-after': String(retryAfterSeconds) },
    body: { message: 'You have exceeded a secondary rate limit.' },
  }),
};

/** Starts a fake GitHub on loopback with the repository acme/shop. Queries run against the published schema. */
export async function startGitHub({ isEnterprise = false } = {}) {
  const token = 'dummy-github-token';
  const pullRequests = new Map<number, Fields>();
  const queued: (Answer | Promise<Answer>)[] = [];

  const pullRequest = ({ number }: { number: number }) => {
    const fields = pullRequests.get(number);
    if (!fields) return typedError('NOT_FOUND', `Could not resolve to a PullRequest with the number of ${number}.`);
    const events = (fields.timelineItems?.nodes ?? []).map((one) => ({
      __typename: 'RemovedFromMergeQueueEvent',
      ...one,
    }));
    return {
      createdAt: fields.mergedAt ?? new Date().toISOString(),
      ...fields,
      timelineItems: ({ last }: { last: number }) => ({ nodes: events.slice(-last) }),
    };
  };
  const repository = ({ owner, name }: { owner: string; name: string }) =>
    `${owner}/${name}`.toLowerCase() === 'acme/shop'
      ? { pullRequest }
      : typedError('NOT_FOUND', `Could not resolve to a Repository with the name '${owner}/${name}'.`);

  const execute = async (body: string): Promise<Answer> => {
    const { query, variables } = JSON.parse(body);
    const result = await graphql({ schema, source: query, variableValues: variables, rootValue: { repository } });
    const errors = result.errors?.map((error) => ({
      ...error.toJSON(),
      type: (error.originalError as { type?: string } | undefined)?.type,
    }));
    return { body: { data: result.data, errors } };
  };

  const server = await startReceiver(async ({ path, headers, body }) => {
    let answer: Answer;
    if (path !== (isEnterprise ? '/api/graphql' : '/graphql')) answer = { status: 404, body: { message: 'Not Found' } };
    else if (headers.authorization?.replace(/^(bearer|token) /i, '') !== token) answer = failures.badToken;
    else answer = await (queued.shift() ?? execute(body));
    return { ...answer, headers: { 'content-type': 'application/json; charset=utf-8', ...answer.headers } };
  });

  return {
    settings: { token, apiUrl: isEnterprise ? `${server.url}/api/v3` : server.url },
    url: (number: number) => `${server.url}/acme/shop/pull/${number}`,
    /** Creates the pull request if it does not exist, and updates only the given `fields`. */
    set(number: number, fields: Fields = {}) {
      pullRequests.set(number, {
        state: 'OPEN',
        headRefName: `change-${number}`,
        ...pullRequests.get(number),
        ...fields,
      });
    },
    /** Queues responses that replace the next ones, in order. See `failures`. */
    failNext: (...answers: (Answer | Promise<Answer>)[]) => void queued.push(...answers),
    requests: server.received,
    close: server.close,
  };
}
