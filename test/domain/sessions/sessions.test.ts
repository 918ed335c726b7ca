import { describe, expect, test } from 'vitest';
import { runUpkeep } from '../../../src/domain/upkeep/upkeep.ts';
import { hour, minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();

describe('session inactivity', () => {
  test('sessions.end with claims creates one lost-session notice and one obligation for all items', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const refs = [await fleet.item('one'), await fleet.item('two')];
    for (const ref of refs) await a.claim(ref);
    await a.api.sessions.end();
    expect(await fleet.notices()).toMatchObject([{ cause: 'lost-session' }]);
    expect(await fleet.obligations()).toMatchObject([{ kind: 'lost-session', items: refs }]);
    for (const ref of refs) await b.claim(ref);
    expect(await fleet.obligations()).toEqual([]);
  });

  test('resets the inactivity timeout on a tool call, but not on a reconnection or acknowledgement', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const held = [await a.claim(await fleet.item('one')), await b.claim(await fleet.item('two'))];
    await fleet.advanceClock(3 * hour);
    await a.api.toolCalls.start({ callId: '1', name: 'Read' });
    await b.disconnect();
    await b.connect();
    await b.startUnrelatedTurn();
    await fleet.advanceClock(hour);
    expect(await Promise.all(held.map(({ ref }) => fleet.getItemStatus(ref)))).toEqual(['in-progress', 'open']);
  });

  test('extends the inactivity timeout by a call’s expectedMinutes, up to 45', async () => {
    const fleet = await start({ policy: { 'sessions.staleHours': 0.1 } });
    const a = await fleet.agent('a');
    const { ref } = await a.claim(await fleet.item('build'));
    await a.api.toolCalls.start({ callId: '1', name: 'Bash', expectedMinutes: 600 });
    await fleet.advanceClock(44 * minute);
    expect(await fleet.getItemStatus(ref)).toBe('in-progress');
    await fleet.advanceClock(minute);
    expect(await fleet.getItemStatus(ref)).toBe('open');
  });

  test('runUpkeep deletes tool call records older than 30 days', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    for (const callId of ['old', 'young']) {
      await a.startUnrelatedTurn();
      await a.api.toolCalls.start({ callId, name: 'Read' });
      await a.api.turns.end();
      await fleet.advanceClock(16 * 24 * hour);
    }
    await runUpkeep(fleet.engine.context.database);
    expect(await fleet.sql('select call_id from watchbill.tool_calls')).toEqual([{ call_id: 'young' }]);
  });

  test('creates a lapsed-wait obligation when a park expires, and resolves it on progress', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const held = await a.claim(await fleet.item('review'));
    await a.api.sessions.park({ reason: 'a code review' });
    await fleet.advanceClock(24 * hour - second);
    expect(await fleet.obligations()).toEqual([]);
    await fleet.advanceClock(second);
    expect(await fleet.obligations()).toMatchObject([{ kind: 'lapsed-wait', items: [held.ref] }]);
    await a.api.items.note({ ...held, text: 'reviewed' });
    expect(await fleet.obligations()).toEqual([]);
  });

  test('wakes a session parked on an item when that item is done', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const [ref, { session }] = [await fleet.item('schema'), await a.api.sessions.start()];
    await a.api.sessions.park({ reason: 'the schema', item: ref, session });
    await fleet.owner.items.accept({ ref });
    expect(a.wakes).toMatchObject([{ session, messages: [{ text: expect.stringMatching(/is done\.$/) }] }]);
    expect((await fleet.owner.sessions.list()).sessions).toMatchObject([{ state: 'live' }]);
  });
});

describe('mail to sessions and roles', () => {
  test('sessions.end fails mail addressed to the session, and redirects mail addressed to its agent', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const { session } = await a.api.sessions.start();
    await fleet.owner.messages.send({ to: 'a', text: 'for the agent' });
    await b.api.messages.send({ to: session, text: 'for the session' });
    await a.api.sessions.end({ session });
    expect(a.lastWake().session).not.toBe(session);
    expect(a.getWakeTexts().at(-1)).toEqual(['for the agent']);
    expect(b.getWakeTexts()).toEqual([[expect.stringContaining('never reached a: it ended its session')]]);
    await expect(b.api.messages.send({ to: session, text: 'again' })).rejects.toThrow('Write to a instead');
  });

  test('redelivers an ended standing session’s mail to a new standing session', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    await fleet.owner.messages.send({ to: 'a', text: 'hello' });
    await a.api.sessions.end();
    expect(a.getWakeTexts()).toEqual([['hello'], ['hello']]);
    expect(a.wakes[1].session).not.toBe(a.wakes[0].session);
  });

  test('routes steering mail to the narrowest seat, and allows one holder per scope', async () => {
    const fleet = await start();
    const [lead, billing, worker] = await fleet.lobby('lead', 'billing', 'worker');
    await fleet.owner.documents.save({ name: 'billing', body: 'the plan' });
    await lead.api.seats.take();
    await billing.api.seats.take({ document: 'Billing' });
    await expect(worker.api.seats.take()).rejects.toThrow('held by lead');

    await worker.api.messages.send({ to: 'steering', text: 'in general' });
    await worker.claim(await fleet.item('invoice', { documents: ['billing'] }));
    await worker.api.messages.send({ to: 'steering', text: 'about my item' });
    expect([lead.getWakeTexts(), billing.getWakeTexts()]).toEqual([[['in general']], [['about my item']]]);
  });

  test('seats.take delivers queued and unacknowledged steering mail, grouped by item, newest first', async () => {
    const fleet = await start();
    const [old, next, worker] = await fleet.lobby('old', 'next', 'worker');
    const [one, two] = [await fleet.item('one'), await fleet.item('two')];
    const send = async (text: string, item: string) => {
      await fleet.advanceClock(2 * second);
      return worker.api.messages.send({ to: 'steering', text, item });
    };
    await old.api.seats.take();
    await send('settled', one);
    await old.ack();
    await send('first', one);
    await old.api.sessions.end();
    expect(await send('second', two)).toMatchObject({ waiting: 'no-seat' });
    await send('third', one);

    expect(await next.api.seats.take()).toEqual({ handedOver: 3 });
    expect(
      next
        .getWakeTexts()[0][0]
        .replace(/ \(msg_\w+\)/g, '')
        .split('\n')
        .slice(1),
    ).toEqual([`${one}:`, '- worker: "third"', '- worker: "first"', `${two}:`, '- worker: "second"']);
  });

  test('creates an owner question from an agent’s message, and delivers the answer as a reply', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    await a.api.messages.send({ to: 'owner', text: 'See https://example.com/?q=1 for the log.' });
    const { id } = await a.api.messages.send({ to: 'owner', text: 'May I deploy?' });
    const notices = await fleet.notices();
    expect(notices.map(({ awaitsAnswer }) => awaitsAnswer)).toEqual([false, true]);
    await fleet.owner.notices.answer({ id: notices[1].id, text: 'yes' });
    expect(a.lastWake().messages).toMatchObject([{ text: 'yes', replyTo: id }]);
  });
});
