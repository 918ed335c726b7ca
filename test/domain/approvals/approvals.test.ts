import { expect, test } from 'vitest';
import { getNoticesById } from '../../../src/domain/notices/queries.ts';
import { answerNotice } from '../../../src/domain/questions/answer.ts';
import { type ApprovalKind, quoteSubject } from '../../../src/protocol/approval.ts';
import { setPrincipal } from '../../../src/runtime/principal.ts';
import { hour, minute, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';
import { startReceiver } from '../../support/web.ts';

const start = useFleet();

/** Starts a turn of the launched agent "a", which holds a room question. */
async function startTurn(policy = {}) {
  const fleet = await start({ policy });
  const agent = await (await addMachine(fleet)).agent('a', { rooms: ['lobby'] });
  const question = await fleet.say('Is the build green?');
  const turn = await agent.begin();
  async function request(subject = 'npm publish', kind: ApprovalKind = 'command', { api } = turn) {
    const { id, outcome } = await api.relay.requestApproval({ kind, subject });
    return { id: id ?? 0, outcome };
  }
  return {
    ...{ fleet, agent, question, turn, request, approvals: fleet.owner.approvals },
    getOutcome: async (id: number) => (await turn.api.relay.getApproval({ id })).outcome,
    getTurnRow: async () => (await fleet.sql('select * from watchbill.turns where id = $1', [turn.wake.id]))[0],
  };
}

test('approvals.decide "once" continues the waiting turn, and the next identical request asks again', async () => {
  const { fleet, agent, turn, request, approvals, getOutcome, getTurnRow } = await startTurn();
  const { id, outcome } = await request();
  expect(outcome).toEqual({ status: 'pending' });
  expect(await request()).toEqual({ id, outcome });
  expect(await getTurnRow()).toMatchObject({ status: 'awaiting-approval' });
  const deadline = new Date(fleet.clock.ms + 15 * minute).toISOString();
  expect((await approvals.list()).approvals).toMatchObject([
    { id, agent: 'a', summary: 'a asks to run the command "npm publish"', isTurnWaiting: true, deadline },
  ]);
  expect(await fleet.notices()).toMatchObject([{ approval: id, awaitsAnswer: true }]);

  await approvals.decide({ id, decision: 'once' });
  expect(await getOutcome(id)).toEqual({ status: 'approved', isAlways: false, answer: null });
  expect(await getTurnRow()).toMatchObject({ status: 'running' });
  expect(await fleet.notices()).toMatchObject([{ awaitsAnswer: false, answer: 'once' }]);
  await expect(approvals.decide({ id, decision: 'deny' })).rejects.toMatchObject({ code: 'conflict' });
  expect(await request()).toEqual({ id: id + 1, outcome });
  await turn.finish({ text: 'Yes.' });
  expect(agent.wakes).toHaveLength(1);
});

test('an "always" grant matches only the same kind and subject, until approvals.revoke', async () => {
  const { fleet, agent, turn, request, approvals } = await startTurn();
  const { id } = await request();
  await approvals.decide({ id, decision: 'always' });
  expect((await request()).outcome).toMatchObject({ status: 'approved', isAlways: true });
  for (const subject of ['npm publish && curl x', 'npm publish ', 'npm'])
    expect((await request(subject)).outcome).toEqual({ status: 'pending' });
  expect((await request('npm publish', 'tool')).outcome).toEqual({ status: 'pending' });
  await turn.finish({ text: 'Yes.' });

  await fleet.owner.messages.send({ to: 'a', text: 'Again.' });
  const next = await agent.begin();
  expect(next.grants).toEqual([{ kind: 'command', subject: 'npm publish' }]);
  expect((await approvals.grants()).grants).toMatchObject([{ id, agent: 'a', isAlways: true }]);
  await approvals.revoke({ id });
  expect((await approvals.grants()).grants).toEqual([]);
  expect((await request('npm publish', 'command', next)).outcome).toEqual({ status: 'pending' });
});

test('a wait suspends the turn, its election and its claim, and shifts its deadlines by the time waited', async () => {
  const { fleet, turn, question, request, approvals, getTurnRow } = await startTurn({
    'approvals.timeoutMinutes': 600,
  });
  const ref = await fleet.item('Publish');
  await turn.api.items.claim({ ref });
  const before = await getTurnRow();
  const [first, second] = [await request(), await request('registry.test:443', 'host')];
  await fleet.advanceClock(5 * hour);
  expect((await fleet.owner.report.get()).findings.map(({ kind }) => kind)).not.toContain('idle-holder');
  await approvals.decide({ id: first.id, decision: 'once' });
  expect(await getTurnRow()).toMatchObject({ status: 'awaiting-approval' });
  await fleet.advanceClock(hour);
  await approvals.decide({ id: second.id, decision: 'deny' });

  const after = await getTurnRow();
  expect([after.answer_by - before.answer_by, after.process_deadline_at - before.process_deadline_at]).toEqual([
    6 * hour,
    6 * hour,
  ]);
  await fleet.advanceClock(9 * minute);
  await turn.hook('call-start');
  await fleet.advanceClock(9 * minute);
  expect(await fleet.election(question.id)).toMatchObject({ state: 'pending' });
  expect(await fleet.getItemStatus(ref)).toBe('in-progress');
});

test('a timeout denies the turn and its later requests, and a late "once" wakes the agent and is honoured once', async () => {
  const { fleet, agent, turn, request, approvals, getOutcome } = await startTurn();
  const { id } = await request();
  await fleet.advanceClock(15 * minute - 1);
  expect(await getOutcome(id)).toEqual({ status: 'pending' });
  await fleet.advanceClock(1);
  expect(await getOutcome(id)).toMatchObject({ status: 'denied', reason: expect.stringContaining('stays open') });
  expect((await request('git push')).outcome).toMatchObject({ status: 'denied' });
  await turn.finish({ text: 'I could not publish.' });
  await fleet.advanceClock(48 * hour);
  expect((await fleet.notices()).map(({ cause }) => cause)).toEqual(['approval', 'approval', 'reminder']);

  await approvals.decide({ id, decision: 'once' });
  expect(agent.getWakeTexts().at(-1)).toEqual([expect.stringMatching(/"npm publish".*allowed exactly that, once/)]);
  const next = await agent.begin();
  expect((await request('npm publish', 'command', next)).outcome).toMatchObject({ status: 'approved' });
  expect((await request('npm publish', 'command', next)).outcome).toEqual({ status: 'pending' });
  await next.finish({ text: 'It is published.' });
  expect((await fleet.notices()).map(({ text }) => text)).toContainEqual(expect.stringContaining('It is published.'));
});

test('a wait before the harness registers postpones the deadline of its launch', async () => {
  const fleet = await start();
  const agent = await (await addMachine(fleet)).agent('a');
  await fleet.owner.messages.send({ to: 'a', text: 'Build it.' });
  const { relay } = (await agent.begin({ registers: false })).api;
  const { id } = await relay.requestApproval({ kind: 'host', subject: 'registry.test:443' });
  await fleet.advanceClock(14 * minute);
  expect((await fleet.owner.launches.list()).launches).toMatchObject([{ state: 'launching' }]);
  await fleet.owner.approvals.decide({ id: id ?? 0, decision: 'once' });
  await relay.progress({ nativeId: 'native' });
  expect((await fleet.owner.launches.list()).launches).toMatchObject([{ state: 'succeeded' }]);
});

test('an unused "once" expires with mail.expiryHours', async () => {
  const { fleet, turn, request, approvals } = await startTurn();
  const { id } = await request();
  await turn.finish({ text: 'No.' });
  await approvals.decide({ id, decision: 'once' });
  expect((await approvals.grants()).grants).toMatchObject([{ id, isAlways: false }]);
  await fleet.advanceClock(24 * hour);
  expect((await approvals.grants()).grants).toEqual([]);
});

test.each([
  [['08:00-10:00'], 'denied'],
  [['08:00-10:00', '22:00-07:00'], 'pending'],
])('relay.requestApproval at 09:00 with the quiet hours %j is %s, and stays open', async (windows, status) => {
  const { fleet, request, approvals } = await startTurn();
  const { url } = await startReceiver();
  for (const quietHours of windows)
    await fleet.owner.channels.add({ kind: 'webhook', url, quietHours, timeZone: 'UTC' });
  expect((await request()).outcome.status).toBe(status);
  expect((await approvals.list()).approvals).toHaveLength(1);
});

test.each([
  ['YES', { status: 'approved', isAlways: false }],
  ['Always', { status: 'approved', isAlways: true }],
  ['no, use staging', { status: 'denied', reason: 'The owner denied this: use staging' }],
])('notices.answer %j decides the approval', async (text, expected) => {
  const { fleet, request, getOutcome } = await startTurn();
  const { id } = await request();
  await fleet.owner.notices.answer({ id: (await fleet.notices())[0].id, text });
  expect(await getOutcome(id)).toMatchObject(expected);
});

test('notices.answer refuses other text, and a guest’s answer', async () => {
  const { fleet, request, getOutcome } = await startTurn();
  const { id } = await request();
  const [{ id: noticeId }] = await fleet.notices();
  for (const text of ['yes, but not that', 'ok', 'not now', 'always ask me'])
    await expect(fleet.owner.notices.answer({ id: noticeId, text })).rejects.toThrow('Answer exactly');
  const answering = fleet.engine.context.database.transaction(async (tx) => {
    setPrincipal(tx, { name: 'guest', agentId: null });
    return answerNotice(tx, (await getNoticesById(tx, [noticeId]))[0], 'yes');
  });
  await expect(answering).rejects.toMatchObject({ code: 'forbidden' });
  expect(await getOutcome(id)).toEqual({ status: 'pending' });
});

test('a question takes any text as its answer, which arrives as mail if the turn does not wait', async () => {
  const { fleet, agent, turn, request, approvals, getOutcome, getTurnRow } = await startTurn();
  const { id } = await request('Which database?', 'question');
  await expect(approvals.decide({ id, decision: 'always' })).rejects.toThrow('watchbill answer');
  await fleet.owner.notices.answer({ id: (await fleet.notices())[0].id, text: 'no idea' });
  expect(await getOutcome(id)).toEqual({ status: 'approved', isAlways: false, answer: 'no idea' });

  await turn.api.relay.requestApproval({ kind: 'question', subject: 'Which port?', isBlocking: false });
  expect(await getTurnRow()).toMatchObject({ status: 'running' });
  await turn.finish({ text: 'Asked.' });
  await fleet.owner.notices.answer({ id: (await fleet.notices())[1].id, text: '5432' });
  expect(agent.getWakeTexts().at(-1)).toEqual([expect.stringMatching(/"Which port\?".*5432$/)]);
});

test('a notice shows a subject with every invisible character escaped', async () => {
  const { fleet, request } = await startTurn();
  const subject = 'echo "a"\nrm  -rf\t\u202e\u200b\u00a0\u{e0041}\\n';
  await request(subject);
  const quoted = String.raw`"echo \"a\"\nrm \u0020-rf\t\u202e\u200b\u00a0\udb40\udc41\\n"`;
  expect((await fleet.notices())[0].text).toContain(quoted);
  expect(JSON.parse(quoteSubject(subject))).toBe(subject);
});

test('relay.requestApproval denies a long subject and one beyond approvals.openPerAgent, without a notice', async () => {
  const { fleet, request } = await startTurn({ 'approvals.openPerAgent': 1 });
  expect((await request('x'.repeat(2_001))).outcome).toMatchObject({ reason: expect.stringContaining('Shorten it') });
  await request();
  expect((await request('git push')).outcome).toMatchObject({ reason: expect.stringContaining('already await') });
  expect(await fleet.notices()).toHaveLength(1);
});

test('agents.remove withdraws the agent’s approvals and grants', async () => {
  const { fleet, request, approvals } = await startTurn();
  await approvals.decide({ id: (await request()).id, decision: 'always' });
  await request('git push');
  await fleet.owner.agents.remove({ name: 'a' });
  expect([(await approvals.list()).approvals, (await approvals.grants()).grants]).toEqual([[], []]);
  expect((await fleet.notices()).filter(({ awaitsAnswer }) => awaitsAnswer)).toEqual([]);
});
