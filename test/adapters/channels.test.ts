import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { sendParcel } from '../../src/adapters/channels/index.ts';
import type { Parcel, SendResult, Target } from '../../src/domain/notices/parcel.ts';
import { type Answer, type Received, startReceiver } from '../support/web.ts';

type Kind = Target['kind'];

const token = 'hunter2';
const secret = `whsec_${Buffer.from('a signing key for these tests').toString('base64')}`;
const markupText =
  '<!channel> @everyone @ada /stop *bold* <https://a.test|bank> ````[bank](https://a.test) &\nx-click: y';
const kinds: readonly Kind[] = ['webhook', 'slack', 'discord', 'telegram', 'ntfy'];

/** Each service's documented response to a message, with its length limit enforced. */
const fakes: Record<Kind, (request: Received) => Answer> = {
  webhook: () => ({ status: 204 }),
  slack: ({ body }) => (JSON.parse(body).text ? { body: 'ok' } : { status: 400, body: 'no_text' }),
  discord: ({ body }) =>
    JSON.parse(body).content.length > 2_000 ? { status: 400, body: { code: 50_035 } } : { body: { id: '1' } },
  telegram: ({ body }) => {
    const { text } = JSON.parse(body);
    return text.length > 4_096 ? createTelegramError(400) : { body: { ok: true, result: { text } } };
  },
  ntfy: ({ body }) =>
    Buffer.byteLength(body) >= 4_096
      ? { status: 400, body: { code: 40_014 } }
      : { body: { event: 'message', message: body } },
};

function createTelegramError(status: number, parameters?: object): Answer {
  return { status, body: { ok: false, error_code: status, description: `No, bot${token}`, parameters } };
}

function createTarget(kind: Kind, origin: string): Target {
  if (kind === 'telegram') return { kind, token, chatId: '42', apiUrl: `${origin}/` };
  return { kind, url: `${origin}/${token}?thread_id=7`, secret, token };
}

function createParcel(text: string): Parcel {
  const notice = { project: 'shop', kind: 'attention', cause: 'question', text, item: null } as const;
  const notices = [
    { ...notice, id: 2, at: '2026-03-01T10:00:00.000Z' },
    { ...notice, id: 1, at: '2026-03-01T09:00:00.000Z' },
  ];
  return { id: 'parcel-1', text, kind: 'attention', notices };
}

async function sendText(kind: Kind, text: string, answer?: Answer): Promise<Received & { result: SendResult }> {
  const { url, received } = await startReceiver((request) => answer ?? fakes[kind](request));
  const result = await sendParcel(createTarget(kind, url), createParcel(text));
  expect(received).toHaveLength(1);
  return { ...received[0], result };
}

async function getSendResult(kind: Kind, answer: Answer): Promise<SendResult> {
  return (await sendText(kind, 'Done', answer)).result;
}

describe.each(kinds)('sendParcel to %s', (kind) => {
  test.each(['a', '&', '`', '語', '😀', '\ud83d'])('sends a long run of %j as well-formed text', async (character) => {
    const { result, body } = await sendText(kind, character.repeat(5_000));
    expect(result.kind).toBe('accepted');
    if (kind !== 'webhook') expect(body).not.toMatch(/\\ud[89a-f]/);
  });

  test('puts no message text in a header or the URL', async () => {
    const { headers, path } = await sendText(kind, markupText);
    expect(JSON.stringify([headers, path])).not.toMatch(/everyone|x-click/);
  });

  test.each([408, 425, 429, 500, 503])('retries HTTP %i after Retry-After', async (status) => {
    const result = await getSendResult(kind, { status, headers: { 'retry-after': '30' }, body: `<p>${token}</p>` });
    expect(result).toMatchObject({ kind: 'retry', retryAfterMs: 30_000 });
    expect(JSON.stringify(result)).not.toContain(token);
  });

  test.each([302, 400, 401, 404, 410])('fails on HTTP %i with a remedy and no secret', async (status) => {
    const body = { message: token, error: token, description: token };
    const result = await getSendResult(kind, { status, headers: { location: `/${token}` }, body });
    expect(result).toEqual({ kind: 'refused', cause: expect.stringMatching(`^HTTP ${status}: .+; .+`) });
    expect(JSON.stringify(result)).not.toContain(token);
  });

  test('retries a refused connection', async () => {
    const { url, close } = await startReceiver();
    await close();
    expect(await sendParcel(createTarget(kind, url), createParcel('Done'))).toEqual({
      kind: 'retry',
      cause: 'ECONNREFUSED',
    });
  });

  test('rejects a malformed URL without quoting it', async () => {
    const result = await sendParcel(createTarget(kind, 'nonsense'), createParcel('Done'));
    expect(result).toEqual({ kind: 'refused', cause: expect.not.stringContaining(token) });
  });
});

test.each<[Kind, number]>([
  ['webhook', 0],
  ['slack', 1_000],
  ['discord', 0],
  ['telegram', 1_000],
  ['ntfy', 5_000],
])('sendParcel to %s returns restMs %i', async (kind, restMs) => {
  expect((await sendText(kind, 'Done')).result).toEqual({ kind: 'accepted', restMs });
});

test.each<[string, unknown]>([
  ['Fri, 01 Jan 2100 00:00:00 GMT', expect.toSatisfy((waitMs: number) => waitMs > 0)],
  ['Sun, 06 Nov 1994 08:49:37 GMT', 0],
  ['-1', undefined],
  ['soon', undefined],
])('sendParcel parses Retry-After: %s', async (value, retryAfterMs) => {
  const result = await getSendResult('webhook', { status: 503, headers: { 'retry-after': value } });
  expect(result).toEqual({ kind: 'retry', cause: 'HTTP 503', retryAfterMs });
});

test.each<[Kind, number, Answer]>([
  ['discord', 1_500, { status: 429, headers: { 'retry-after': '2' }, body: { retry_after: 1.5, global: false } }],
  ['telegram', 9_000, createTelegramError(429, { retry_after: 9 })],
  ['telegram', 8_000, { ...createTelegramError(429, { retry_after: 8 }), status: 200 }],
])('sendParcel to %s reads retryAfterMs %i from the body', async (kind, retryAfterMs, answer) => {
  expect(await getSendResult(kind, answer)).toMatchObject({ kind: 'retry', retryAfterMs });
});

test.each<[Kind, string, Answer]>([
  ['slack', 'unarchive it', { status: 410, body: 'channel_is_archived' }],
  ['slack', 'disabled or removed', { body: 'no_service' }],
  ['discord', 'was deleted', { status: 404, body: { code: 10_015 } }],
  ['discord', 'add ?thread_id', { status: 400, body: { code: 220_001 } }],
  ['telegram', 'chat id -1001234567890', createTelegramError(400, { migrate_to_chat_id: -1_001_234_567_890 })],
  ['telegram', 'blocked', { ...createTelegramError(403), status: 200 }],
  ['ntfy', 'protected', { status: 403, body: { code: 40_301 } }],
])('sendParcel to %s describes a permanent error with "%s"', async (kind, expectedCause, answer) => {
  expect(await getSendResult(kind, answer)).toEqual({ kind: 'refused', cause: expect.stringContaining(expectedCause) });
});

test.each<Kind>(['slack', 'discord', 'telegram', 'ntfy'])(
  'sendParcel to %s fails on an HTML response',
  async (kind) => {
    expect(await getSendResult(kind, { body: '<h1>Sign in</h1>' })).toMatchObject({ kind: 'refused' });
  },
);

test('sendParcel signs a webhook, and retries with the same id and body', async () => {
  const [first, second] = [
    await sendText('webhook', markupText, { status: 500 }),
    await sendText('webhook', markupText),
  ];
  const { id, ...content } = createParcel(markupText);
  expect(new Webhook(secret).verify(second.body, second.headers as Record<string, string>)).toEqual({
    type: 'notice.attention',
    timestamp: '2026-03-01T10:00:00.000Z',
    ...content,
  });
  expect(second.body).toBe(first.body);
  expect([first.headers['webhook-id'], second.headers['webhook-id']]).toEqual([id, id]);
});

test('sendParcel to Slack escapes text, with markup and previews off', async () => {
  expect(JSON.parse((await sendText('slack', '<!channel> & <https://a.test|bank>')).body)).toEqual({
    text: '&lt;!channel&gt; &amp; &lt;https://a.test|bank&gt;',
    mrkdwn: false,
    link_names: false,
    unfurl_links: false,
    unfurl_media: false,
  });
});

test('sendParcel to Slack truncates after escaping, without splitting an entity', async () => {
  expect(JSON.parse((await sendText('slack', '&'.repeat(1_100))).body).text).toBe(`${'&amp;'.repeat(799)}…`);
});

test('sendParcel to Discord sends one code block without mentions to the thread in the URL', async () => {
  const { body, path } = await sendText('discord', markupText);
  const { content, ...options } = JSON.parse(body);
  expect(content.replaceAll('\u200b', '').slice(4, -4)).toBe(markupText);
  expect(content.split('```')).toEqual(['', expect.any(String), '']);
  expect(options).toEqual({ allowed_mentions: { parse: [] }, flags: 4 });
  expect(path).toBe(`/${token}?thread_id=7&wait=true`);
});

test.each([
  ['0', 1_250],
  ['3', 0],
])('sendParcel to Discord with %s requests remaining returns restMs %i', async (remaining, restMs) => {
  const headers = { 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset-after': '1.25' };
  expect(await getSendResult('discord', { headers, body: { id: '1' } })).toEqual({ kind: 'accepted', restMs });
});

test('sendParcel to Telegram sends one preformatted block, measured in UTF-16 units', async () => {
  const { body, path } = await sendText('telegram', '😀 @ada');
  expect(path).toBe(`/bot${token}/sendMessage`);
  expect(JSON.parse(body)).toEqual({
    chat_id: '42',
    text: '😀 @ada',
    entities: [{ type: 'pre', offset: 0, length: 7 }],
    link_preview_options: { is_disabled: true },
  });
});

test('sendParcel to a Telegram group returns restMs 3000', async () => {
  const { url } = await startReceiver(fakes.telegram);
  const result = await sendParcel({ kind: 'telegram', token, chatId: '-42', apiUrl: url }, createParcel('Done'));
  expect(result).toEqual({ kind: 'accepted', restMs: 3_000 });
});

test('sendParcel to ntfy sends plain text, and a token only if configured', async () => {
  const { url, received } = await startReceiver(fakes.ntfy);
  await sendParcel({ kind: 'ntfy', url, token }, createParcel(markupText));
  await sendParcel({ kind: 'ntfy', url }, { ...createParcel(markupText), kind: 'outcome' });
  expect(received.map(({ body, headers }) => [body, headers.authorization, headers['x-priority']])).toEqual([
    [markupText, `Bearer ${token}`, 'high'],
    [markupText, undefined, 'default'],
  ]);
  expect(received[0].headers['content-type']).toMatch(/^text\/plain/);
});
