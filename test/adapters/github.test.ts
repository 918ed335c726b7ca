import { validate } from '@octokit/graphql-schema';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createGitHubClient } from '../../src/adapters/github.ts';
import { queueStates } from '../../src/domain/landings/pull-request.ts';
import { failures, startGitHub, typedError } from '../support/github.ts';

const ref = { owner: 'acme', repository: 'shop', number: 7 };
const open = {
  state: 'open',
  branch: 'change-7',
  createdAtMs: expect.any(Number),
  mergedAtMs: null,
  mergeCommit: null,
  queueEntry: null,
  isArmed: false,
  removedFor: null,
};

async function startClient(fields = {}, options = {}) {
  const github = await startGitHub(options);
  github.set(7, fields);
  return { hub: github, read: (changes = {}) => createGitHubClient({ ...github.settings, ...changes }).read(ref) };
}

describe('reading a pull request', () => {
  it('sends one query, which the published schema accepts', async () => {
    const { hub: github, read } = await startClient();
    expect(await read()).toEqual({ kind: 'read', pullRequest: open });
    expect(github.requests).toHaveLength(1);
    const { query } = JSON.parse(github.requests[0].body);
    expect(validate(query)).toEqual([]);
    expect(validate(query.replace('mergeQueueEntry', 'mergeQueueEntri'))).toHaveLength(1);
  });

  it.each([
    ...queueStates.map((state) => [state, { mergeQueueEntry: { state } }, { queueEntry: state }]),
    ['armed', { autoMergeRequest: { enabledAt: '2026-01-02T03:04:05Z' } }, { isArmed: true }],
    ['armed at an unknown time', { autoMergeRequest: {} }, { isArmed: true }],
    [
      'merged',
      {
        state: 'MERGED',
        createdAt: '2026-01-01T00:00:00Z',
        mergedAt: '2026-01-02T03:04:05Z',
        mergeCommit: { oid: 'abc123' },
      },
      {
        state: 'merged',
        createdAtMs: Date.UTC(2026, 0, 1),
        mergedAtMs: Date.UTC(2026, 0, 2, 3, 4, 5),
        mergeCommit: 'abc123',
      },
    ],
    ['closed unmerged', { state: 'CLOSED' }, { state: 'closed' }],
    [
      'removed from the queue twice',
      { timelineItems: { nodes: [{ reason: 'manual' }, { reason: 'failed_checks' }] } },
      { removedFor: 'failed_checks' },
    ],
    ['merged, though a field failed', { state: 'MERGED', mergeCommit: new Error('No.') }, { state: 'merged' }],
  ])('reads one that is %s', async (_, fields, expected) => {
    const { read } = await startClient(fields);
    expect(await read()).toEqual({ kind: 'read', pullRequest: { ...open, ...expected } });
  });

  it.each(['/api/v3', '/api/v3/', '/api/graphql'])('finds an Enterprise Server from %s', async (path) => {
    const { hub: github, read } = await startClient({}, { isEnterprise: true });
    expect(await read({ apiUrl: new URL(path, github.settings.apiUrl).href })).toMatchObject({ kind: 'read' });
  });
});

describe('a read that fails', () => {
  const skewedHeaders = {
    date: new Date(1_000_000).toUTCString(),
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': '1090',
  };
  const unexhaustedHeaders = { 'x-ratelimit-remaining': '4000', 'x-ratelimit-reset': '9999999999' };

  it.each([
    ['the primary limit', failures.primaryLimit(600), /rate limit/, 600_000],
    ['a reset time with clock skew', { ...failures.primaryLimit(0), headers: skewedHeaders }, /rate limit/, 90_000],
    ['a reset that has passed', failures.primaryLimit(-5), /rate limit/, 1000],
    ['a secondary limit', failures.secondaryLimit(30), /rate limit/, 30_000],
    [
      'a secondary limit with no time',
      { ...failures.secondaryLimit(), headers: unexhaustedHeaders },
      /rate limit/,
      60_000,
    ],
    ['a limit in a 200', { body: { errors: [{ type: 'RATE_LIMIT', message: 'Wait.' }] } }, /rate limit/, 60_000],
    ['a 429 that asks for a year', { status: 429, headers: { 'retry-after': '31536000' } }, /rate limit/, 3_600_000],
    ['a 403', { status: 403, body: { message: 'SAML is enforced.' } }, /403: SAML is enforced/, undefined],
    ['an outage', failures.outage, /^GitHub answered 502\.$/, undefined],
    ['a sign-in page', { headers: { 'content-type': 'text/html' }, body: '<p>' }, /GITHUB_API_URL/, undefined],
    ['broken JSON', { body: '{"data":' }, /not a pull request/, undefined],
    ['a redirect', { status: 307, headers: { location: '/graphql' } }, /redirect/, undefined],
    ['an echo of the token', { status: 400, body: { message: 'dummy-github-token?' } }, /400: \[token\]\?$/, undefined],
  ])('reports %s, and reads again afterwards', async (_, answer, cause, retryAfterMs) => {
    const { hub: github, read } = await startClient();
    github.failNext(answer);
    expect(await read()).toEqual({ kind: 'unreadable', cause: expect.stringMatching(cause), retryAfterMs });
    expect(github.requests).toHaveLength(1);
    expect(await read()).toMatchObject({ kind: 'read' });
  });

  it('reports a failed mergeQueueEntry field as unreadable', async () => {
    const { read } = await startClient({ mergeQueueEntry: typedError('FORBIDDEN', 'Resource not accessible') });
    expect(await read()).toEqual({ kind: 'unreadable', cause: expect.stringContaining('Resource not accessible') });
  });

  it.each([
    [{ number: 8 }, 'acme/shop#8'],
    [{ repository: 'private' }, 'acme/private#7'],
  ])('names what was not found: %o', async (change, name) => {
    const { hub: github } = await startClient();
    const reading = await createGitHubClient(github.settings).read({ ...ref, ...change });
    expect(reading).toEqual({ kind: 'unreadable', cause: expect.stringContaining(name) });
  });

  it('names the setting to correct, and never the token', async () => {
    const { hub: github, read } = await startClient();
    expect(await read({ token: 'expired' })).toMatchObject({ cause: expect.stringContaining('GITHUB_TOKEN') });
    expect(await read({ apiUrl: `${github.settings.apiUrl}/v4` })).toMatchObject({
      cause: expect.stringContaining('GITHUB_API_URL'),
    });
    expect(await read({ token: 'two\nlines' })).toMatchObject({ cause: expect.not.stringContaining('lines') });
  });

  it('reports a server that is down', async () => {
    const { hub: github, read } = await startClient();
    await github.close();
    expect(await read()).toMatchObject({ cause: expect.stringMatching(/not be reached.*ECONNREFUSED/) });
  });

  it('times out on an unresponsive server', async () => {
    const { hub: github, read } = await startClient();
    const deadline = new AbortController();
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
    onTestFinished(() => timeout.mockRestore());
    github.failNext(new Promise(() => undefined));
    const reading = read();
    await expect.poll(() => github.requests).toHaveLength(1);
    deadline.abort();
    expect(await reading).toEqual({ kind: 'unreadable', cause: 'GitHub gave no answer in 10 s.' });
    expect(timeout).toHaveBeenCalledWith(10_000);
  });
});

describe('parsing a pull request URL', () => {
  const parse = (url, apiUrl = 'https://api.github.com') => createGitHubClient({ token: 'unused', apiUrl }).parse(url);

  it.each([
    'https://github.com/acme/shop/pull/7',
    'https://github.com/acme/shop/pull/7/',
    'https://github.com/acme/shop/pull/7/files?diff=split#diff-1',
    'https://github.com/acme/shop/pull/7#issuecomment-1',
    'https://github.com/acme/shop/pull/7.diff',
    ' <http://www.GitHub.com/acme/shop/pull/7>\n',
    'github.com/acme/shop/pull/7',
  ])('accepts %j', (url) => expect(parse(url)).toEqual(ref));

  it.each([
    '',
    '7',
    'https://github.com/acme/shop/issues/7',
    'https://github.com/acme/shop/pull/new/branch',
    'https://github.com/acme/shop/pull/0',
    'https://github.com/acme/shop/pull/7x',
    'https://github.com/acme/shop/pull/99999999999',
    'https://github.com.example/acme/shop/pull/7',
  ])('rejects %j', (url) => expect(parse(url)).toBeUndefined());

  it.each([
    ['https://git.example/api/v3', 'git.example'],
    ['https://api.acme.ghe.com', 'acme.ghe.com'],
  ])('accepts only the enterprise host for %s', (apiUrl, host) => {
    expect(parse(`https://${host}/acme/shop/pull/7`, apiUrl)).toEqual(ref);
    expect(parse('https://github.com/acme/shop/pull/7', apiUrl)).toBeUndefined();
  });

  it('accepts the API host', async () => {
    const { hub: github } = await startClient();
    expect(parse(github.url(7), github.settings.apiUrl)).toEqual(ref);
  });
});
