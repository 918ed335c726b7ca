import { z } from 'zod';
import { getErrorMessage } from '../common/errors.ts';
import {
  type Forge,
  type PullRequestReading,
  type PullRequestRef,
  queueStates,
} from '../domain/landings/pull-request.ts';
import type { GitHubSettings } from '../settings/settings.ts';

const timeoutMs = 10_000;
/** GitHub's documented delay for a rate limit response that gives no retry time. */
const defaultRetryDelayMs = 60_000;
/** The primary rate limit's window, and so the longest valid retry delay. */
const retryDelayMsMax = 3_600_000;

const query = `query Landing($owner: String!, $repository: String!, $number: Int!) {
  repository(owner: $owner, name: $repository) {
    pullRequest(number: $number) {
      state
      headRefName
      createdAt
      mergedAt
      mergeCommit { oid }
      autoMergeRequest { enabledAt }
      mergeQueueEntry { state }
      timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
        nodes { ... on RemovedFromMergeQueueEvent { reason } }
      }
    }
  }
}`;

const states = { OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const;

const responseSchema = z.object({
  repository: z.object({
    pullRequest: z.object({
      state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
      headRefName: z.string(),
      createdAt: z.iso.datetime({ offset: true }),
      mergedAt: z.iso.datetime({ offset: true }).nullable(),
      mergeCommit: z.object({ oid: z.string() }).nullable(),
      autoMergeRequest: z.object({}).nullable(),
      mergeQueueEntry: z.object({ state: z.enum(queueStates) }).nullable(),
      timelineItems: z.object({ nodes: z.array(z.object({ reason: z.string().nullish() }).nullable()).nullable() }),
    }),
  }),
});

type Headers = Readonly<Record<string, string | undefined>>;

/** Octokit throws `errors`, `data` and `headers` for errors inside a 200, and `response` for a status from 400 up. */
interface OctokitError extends Error {
  readonly errors?: unknown;
  readonly data?: unknown;
  readonly headers?: Headers;
  readonly response?: { readonly status?: number; readonly headers?: Headers };
}

const errorsSchema = z.array(z.object({ type: z.string().optional(), message: z.string() })).catch([]);

export function createGitHubClient(settings: GitHubSettings): Forge {
  // Octokit adds "/graphql", and turns an Enterprise Server's "/api/v3" into "/api/graphql".
  const baseUrl = settings.apiUrl.replace(/(\/graphql)?\/*$/, '');
  const hosts = listWebHosts(new URL(baseUrl));
  return {
    parse: (url) => parsePullRequestUrl(url, hosts),
    async read(ref) {
      const signal = AbortSignal.timeout(timeoutMs);
      try {
        const { graphql } = await import('@octokit/graphql');
        const data = await graphql(query, {
          owner: ref.owner,
          repository: ref.repository,
          number: ref.number,
          baseUrl,
          headers: { authorization: `bearer ${settings.token}`, 'user-agent': 'watchbill' },
          request: { signal, redirect: 'error' },
        });
        // Octokit returns an empty body when reading it times out.
        signal.throwIfAborted();
        return toReading(data);
      } catch (error) {
        if (signal.aborted) return { kind: 'unreadable', cause: 'GitHub gave no answer in 10 s.' };
        const redact = (text: string): string =>
          text.replaceAll(settings.token.trim(), '[token]').replace(/\s+/g, ' ').slice(0, 300);
        return toFailedReading(error as OctokitError, ref, redact);
      }
    },
  };
}

function listWebHosts(api: URL): string[] {
  // acme/shop on an enterprise host and on github.com are different repositories, so a merge in one must not close the other's item.
  if (api.hostname.endsWith('.ghe.com')) return [api.host.replace(/^api\./, '')];
  if (/\/api(\/v3)?$/.test(api.pathname)) return [api.host];
  return [api.host, 'github.com', 'www.github.com'];
}

function parsePullRequestUrl(input: string, hosts: readonly string[]): PullRequestRef | undefined {
  const unwrapped = input.trim().replace(/^<(.*)>$/, '$1');
  const address = /^https?:\/\//i.test(unwrapped) ? unwrapped : `https://${unwrapped}`;
  if (!URL.canParse(address)) return undefined;
  const { host, pathname } = new URL(address);
  // Nine digits always fit GraphQL's 32-bit Int.
  const path = /^\/([\w.-]+)\/([\w.-]+)\/pull\/([1-9]\d{0,8})(?:\.diff|\.patch|\/.*)?$/;
  const [, owner, repository, number] = path.exec(pathname) ?? [];
  return hosts.includes(host) && owner && repository ? { owner, repository, number: Number(number) } : undefined;
}

function toReading(data: unknown): PullRequestReading {
  const pullRequest = responseSchema.safeParse(data).data?.repository.pullRequest;
  if (!pullRequest) return { kind: 'unreadable', cause: 'The answer was not a pull request. Check GITHUB_API_URL.' };
  return {
    kind: 'read',
    pullRequest: {
      state: states[pullRequest.state],
      branch: pullRequest.headRefName,
      createdAtMs: Date.parse(pullRequest.createdAt),
      mergedAtMs: pullRequest.mergedAt === null ? null : Date.parse(pullRequest.mergedAt),
      mergeCommit: pullRequest.mergeCommit?.oid ?? null,
      queueEntry: pullRequest.mergeQueueEntry?.state ?? null,
      isArmed: pullRequest.autoMergeRequest !== null,
      removedFor: pullRequest.timelineItems.nodes?.at(-1)?.reason ?? null,
    },
  };
}

function toFailedReading(
  failure: OctokitError,
  ref: PullRequestRef,
  redact: (text: string) => string,
): PullRequestReading {
  // A failed field is null, which would be read as "left the queue". Partial data is trusted only for a merged or closed state.
  const partial = toReading(failure.data);
  if (partial.kind === 'read' && partial.pullRequest.state !== 'open') return partial;

  const errors = errorsSchema.parse(failure.errors);
  const status = failure.response?.status;
  const headers = failure.headers ?? failure.response?.headers;
  const errorText = redact(
    errors.map(({ message }) => message).join(' ') || getErrorMessage(failure.cause ? describeCause(failure) : failure),
  );
  if (!headers) return { kind: 'unreadable', cause: `GitHub could not be reached: ${errorText}` };

  const retryAfterMs = getRetryDelayMs(headers);
  const toUnreadable = (cause: string): PullRequestReading => ({ kind: 'unreadable', cause, retryAfterMs });
  // The type is RATE_LIMITED or RATE_LIMIT, and a secondary limit may show only in the message.
  if (status === 429 || errors.some(({ type }) => type?.startsWith('RATE_LIMIT')) || /rate limit/i.test(errorText)) {
    return {
      kind: 'unreadable',
      cause: "GitHub's rate limit is reached.",
      retryAfterMs: retryAfterMs ?? defaultRetryDelayMs,
    };
  }
  if (status === 401) return toUnreadable('GitHub refused the token (401). Set GITHUB_TOKEN to a valid one.');
  if (status === 404) return toUnreadable('GitHub answered 404. Check GITHUB_API_URL.');
  if (errors.some(({ type }) => type === 'NOT_FOUND')) {
    const name = `${ref.owner}/${ref.repository}#${ref.number}`;
    return toUnreadable(`GitHub has no pull request ${name}, or GITHUB_TOKEN may not read its repository.`);
  }
  // A 5xx may carry a whole page of HTML.
  if (status !== undefined && status >= 500) return toUnreadable(`GitHub answered ${status}.`);
  return toUnreadable(`GitHub answered ${status ?? 'with an error'}: ${errorText}`);
}

/** Octokit wraps fetch's error, which wraps the socket's. */
function describeCause(failure: OctokitError): unknown {
  return (failure.cause as Error).cause ?? failure;
}

function getRetryDelayMs(headers: Headers): number | undefined {
  // `x-ratelimit-reset` uses GitHub's clock, so it is compared with the `date` header, not local time.
  const nowMs = Date.parse(headers.date ?? '') || Date.now();
  const waitsMs = [
    Number(headers['retry-after']) * 1000,
    headers['x-ratelimit-remaining'] === '0' ? Number(headers['x-ratelimit-reset']) * 1000 - nowMs : Number.NaN,
  ].filter(Number.isFinite);
  return waitsMs.length === 0 ? undefined : Math.min(Math.max(...waitsMs, 1000), retryDelayMsMax);
}
