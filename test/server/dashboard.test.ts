import { expect, onTestFinished, test } from 'vitest';
import { type Fleet, hour, minute, pollOptions, useFleet } from '../support/fleet.ts';
import { addMachine } from '../support/machine.ts';

const start = useFleet();

function post(url: string, headers: Record<string, string>, body = {}) {
  return fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
}

async function newCode({ owner }: Fleet) {
  return (await owner.tokens.signIn()).path.replace('/#code=', '');
}

async function signIn(fleet: Fleet, url: string, more = {}) {
  const response = await post(`${url}/sign-in`, more, { code: await newCode(fleet) });
  const [setCookie] = response.headers.getSetCookie();
  const { page } = (await response.json()) as { page: string };
  return { setCookie, headers: { cookie: setCookie.split(';')[0], 'x-watchbill-page': page } };
}

const statusWith = async (url: string, headers: Record<string, string>) =>
  (await post(`${url}/api/v1/status.get`, headers)).status;

test('serves the dashboard without a token, with a CSP that forbids framing and external scripts', async () => {
  const response = await fetch((await (await start()).serve()).url);
  expect(await response.text()).toContain('<title>Watchbill</title>');
  expect(response.headers.get('content-security-policy')).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
});

test('dashboard authentication requires both the cookie and its matching header', async () => {
  const fleet = await start();
  const { url } = await fleet.serve();
  const { headers, setCookie } = await signIn(fleet, url);
  const { cookie, ...header } = headers;
  expect(await statusWith(url, headers)).toBe(200);
  expect(await statusWith(url, { cookie })).toBe(401);
  expect(await statusWith(url, header)).toBe(401);
  expect(await statusWith(url, { ...(await signIn(fleet, url)).headers, cookie })).toBe(401);
  expect(setCookie).toMatch(/HttpOnly; SameSite=Strict$/);
  expect((await signIn(fleet, url, { origin: url.replace('http', 'https') })).setCookie).toContain('Secure');
});

test('/sign-in accepts a code once under concurrent requests, and expires it after 1 hour', async () => {
  const fleet = await start();
  const { url } = await fleet.serve();
  const redeem = async (code: unknown) => (await post(`${url}/sign-in`, {}, { code })).status;
  const [raced, late] = [await newCode(fleet), await newCode(fleet)];
  await fleet.advanceClock(hour - 1);
  expect((await Promise.all([raced, raced, raced].map(redeem))).sort()).toEqual([200, 401, 401]);
  await fleet.advanceClock(1);
  expect(await Promise.all([late, 'wrong', '', 7, undefined].map(redeem))).toEqual(Array(5).fill(401));
});

test('a sign-in expires after 30 days', async () => {
  const fleet = await start();
  const { url } = await fleet.serve();
  const { headers } = await signIn(fleet, url);
  await fleet.simulateDowntime(30 * 24 * hour - 1);
  expect(await statusWith(url, headers)).toBe(200);
  await fleet.simulateDowntime(1);
  await expect.poll(() => statusWith(url, headers), pollOptions).toBe(401);
});

test('/sign-out requires the cookie and the header, and revokes only that browser’s token', async () => {
  const fleet = await start();
  const { url } = await fleet.serve();
  const [leaving, staying] = [await signIn(fleet, url), await signIn(fleet, url)];
  await post(`${url}/sign-out`, { cookie: staying.headers.cookie });
  await post(`${url}/sign-out`, leaving.headers);
  expect([await statusWith(url, leaving.headers), await statusWith(url, staying.headers)]).toEqual([401, 200]);
});

test('the owner-only change stream reports a write made on another server', async () => {
  const fleet = await start();
  // Stop this engine's change events, or a setup write could be mistaken for items.create below.
  fleet.engine.changes.stop();
  const { token } = await fleet.agent('worker');
  const [first, second] = [await fleet.serve(await fleet.startEngine()), await fleet.serve(await fleet.startEngine())];
  const stream = (bearer: string) =>
    fetch(`${second.url}/api/v1/changes`, { headers: { authorization: `Bearer ${bearer}` } });
  expect((await stream(token)).status).toBe(403);

  const reader = (await stream(first.token)).body?.pipeThrough(new TextDecoderStream()).getReader();
  onTestFinished(() => reader?.cancel());
  expect((await reader?.read())?.value).toBe(': connected\n\n');
  await post(`${first.url}/api/v1/items.create`, { authorization: `Bearer ${first.token}` }, { title: 'news' });
  expect((await reader?.read())?.value).toBe('event: changed\ndata: {}\n\n');
});

test('history.get returns one project’s daily usage and median closure time', async () => {
  const fleet = await start({ policy: { 'work.accept': 'review' } });
  const coder = await (await addMachine(fleet)).agent('coder');
  await fleet.owner.messages.send({ to: 'coder', text: 'go' });
  await coder.turn({ usage: { inputTokens: 1_000, outputTokens: 200, dollars: 0.5, cumulative: [] } });
  await fleet.advanceClock(48 * hour);

  const worker = await fleet.agent('worker');
  for (const minutes of [1, 2, 9]) {
    const ref = await fleet.item(`takes ${minutes}`);
    await worker.report(ref, 'outcome');
    await fleet.advanceClock(minutes * minute);
    await fleet.owner.items.accept({ ref });
  }

  const quiet = { turns: 0, tokens: 0, dollars: 0, resolved: 0, closureSecondsMedian: null };
  expect((await fleet.owner.history.get({ days: 3 })).days).toEqual([
    { ...quiet, day: '2030-01-01', turns: 1, tokens: 1_200, dollars: 0.5 },
    { ...quiet, day: '2030-01-02' },
    { ...quiet, day: '2030-01-03', resolved: 3, closureSecondsMedian: 120 },
  ]);
  await fleet.owner.projects.create({ name: 'other' });
  expect((await fleet.owner.history.get({ project: 'other', days: 3 })).days).toMatchObject([quiet, quiet, quiet]);
});
