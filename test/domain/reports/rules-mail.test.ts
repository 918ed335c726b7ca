import { describe, expect, test } from 'vitest';
import { holder } from '../../support/finding-fixtures.ts';
import { hour, minute, pollOptions, second } from '../../support/fleet.ts';
import { startReceiver } from '../../support/web.ts';
import { useReport } from './support.ts';

const start = useReport();

describe('undelivered messages', () => {
  async function startMail(policy = {}) {
    const world = await start(policy);
    const mail = async () => (await world.findings()).filter(({ text }) => text.includes(' unread '));
    return {
      ...world,
      mail,
      send: (to = 'a') => world.fleet.owner.messages.send({ to, text: 'hello' }),
      /** Returns each finding's delivery state after `afterMs`, prefixed with `!` if it is actionable. */
      async states(afterMs = 0) {
        await world.fleet.advanceClock(afterMs);
        return (await mail()).map(({ id, actionable }) => `${actionable ? '! ' : ''}${id.split('/').at(-1)}`);
      },
      /** Creates an operator session, which receives mail only through hooks. */
      async operated() {
        const agent = await world.fleet.agent('a', { surface: 'claude-operator' });
        const hook = (event, id = '1', mayInject = false) =>
          agent.api.hooks.fire({
            harness: 'claude',
            nativeId: 'n',
            event,
            mayInject,
            call: { id, name: 'Bash', summary: '' },
          });
        await hook('call-end');
        await hook('stop');
        return { ...agent, hook, session: (await world.fleet.owner.sessions.list()).sessions[0].id };
      },
    };
  }

  test('reports mail as queued until the grace period and one poll elapse, then as owed', async () => {
    const { operated, send, states, mail } = await startMail();
    await operated();
    await send();
    expect([await states(), await states(360 * second), await states(second)]).toEqual([
      ['queued'],
      ['queued'],
      ['! owed'],
    ]);
    expect(await mail()).toMatchObject([
      { kind: 'operator-wait', text: expect.stringContaining('no delivery attempted, waiting for the operator') },
    ]);
  });

  test('counts inactivity before the send towards the grace period', async () => {
    const { fleet, operated, send, states } = await startMail();
    await operated();
    await fleet.advanceClock(3 * hour);
    await send();
    expect([await states(60 * second), await states(second)]).toEqual([['queued'], ['! owed']]);
  });

  test('keeps mail queued when a tool call follows the send', async () => {
    const { fleet, operated, send, states } = await startMail();
    const a = await operated();
    await send();
    await fleet.advanceClock(second);
    await a.hook('call-end');
    expect(await states(hour)).toEqual(['queued']);
  });

  test('reports turn-in-flight instead of owed while a tool call is open', async () => {
    const { operated, send, states, mail } = await startMail();
    await (await operated()).hook('call-start', '2');
    await send();
    expect(await states(15 * minute)).toEqual(['turn-in-flight']);
    expect((await mail())[0].text).toContain('recipient turn in flight since 09:00Z');
  });

  test('reports attempt-in-flight, then failed when no attempt is acknowledged', async () => {
    const { fleet, send, states } = await startMail();
    await fleet.agent('a');
    await send();
    expect([await states(15 * minute - second), await states(second)]).toEqual([['attempt-in-flight'], ['! failed']]);
  });

  test('reports a failed attempt immediately with its reason, unless a turn is in flight', async () => {
    const { fleet, send, states, mail } = await startMail();
    const receiver = await startReceiver(() => ({ status: 503 }));
    const a = await fleet.agent('a', { webhook: receiver.url });
    await a.disconnect();
    await send();
    await expect.poll(() => states(), pollOptions).toEqual(['! failed']);
    expect((await mail())[0].text).toMatch(/never injected, last attempt failed \(.*503/);
    await a.api.toolCalls.start({ callId: '1', name: 'Bash' });
    expect(await states()).toEqual(['turn-in-flight']);
  });

  test.each(['ended', 'terminated'])('reports a session that has %s as not actionable', async (state) => {
    const { fleet, operated, send, states } = await startMail();
    const a = await operated();
    await a.hook('call-start', '2');
    await send(a.session);
    await (state === 'ended' ? a.hook('session-end') : fleet.owner.sessions.end({ session: a.session }));
    expect([await states(hour), await states(23 * hour)]).toEqual([[state], []]);
  });

  test('groups messages by recipient and state, with a count, 3 ids and the oldest timestamp', async () => {
    const { fleet, operated, send, states, mail } = await startMail();
    const [a, peer] = [await operated(), await fleet.agent('peer')];
    await send(a.session);
    await a.hook('session-end');
    const ids = [];
    for (let n = 0; n < 5; n++) {
      ids.push((await peer.api.messages.send({ to: 'a', text: `${n}` })).id);
      await fleet.advanceClock(second);
    }
    expect(await states()).toEqual(['ended', 'queued']);
    expect((await mail())[1]).toMatchObject({
      since: '2030-01-01T09:00:00.000Z',
      text: expect.stringContaining(`5 messages unread (${ids.slice(0, 3).join(', ')})`),
    });
  });

  test('includes the reason for a resume and the evidence command', async () => {
    const { box, send, mail } = await startMail();
    const a = await box.agent('a');
    await send();
    const turn = await a.begin();
    await turn.api.sessions.park({ reason: 'a build' });
    await turn.finish();
    await send();
    expect((await mail())[0].text).toMatch(/as a resume \(parked, with no idle wake\)\. See `watchbill evidence ses_/);
  });

  test('omits injected, acknowledged and withdrawn mail', async () => {
    const { fleet, operated, send, states } = await startMail();
    const [a, b] = [await operated(), await fleet.agent('b'), await fleet.agent('c')];
    for (const to of ['a', 'b', 'c']) await send(to);
    expect(await states()).toHaveLength(3);
    await a.api.hooks.confirm({ delivery: (await a.hook('prompt', '2', true)).delivery as string });
    await b.ack();
    await fleet.owner.mail.withdraw({ agent: 'c' });
    expect(await states(hour)).toEqual([]);
  });

  test('omits expired mail that is still stored as queued', async () => {
    const { fleet, operated, send, mail } = await startMail();
    await operated();
    await send();
    await fleet.advanceClock(24 * hour - second);
    expect(await mail()).toHaveLength(1);
    fleet.clock.ms += second;
    expect([await mail(), await fleet.sql('select status from watchbill.requests')]).toEqual([
      [],
      [{ status: 'queued' }],
    ]);
  });
});

describe('dead waits', () => {
  async function startAsker() {
    const world = await start();
    const [asker, peer] = [await holder(world, 'asker'), await world.fleet.agent('peer')];
    return {
      ...world,
      asker,
      peer,
      async say(text: string, to = 'peer') {
        await world.fleet.advanceClock(second);
        return (await asker.api.messages.send({ to, text })).id as string;
      },
      endPeer: () => peer.ack().then(() => peer.api.sessions.end()),
      async verdicts() {
        await world.fleet.advanceClock(20 * minute);
        return (await world.findings('dead-wait')).map(
          ({ text, actionable }) => `${actionable ? '! ' : ''}${text.split('": ')[1]}`,
        );
      },
    };
  }
  const dead = ['! the answerer’s session has ended.'];

  test.each([
    ['Which schema?', dead],
    ['Please confirm the schema.', dead],
    ['The schema is done.', []],
  ])('reports only questions and requests for a reply: %s', async (text, expected) => {
    const { say, endPeer, verdicts, findings } = await startAsker();
    await say(text);
    await endPeer();
    expect([await findings('dead-wait'), await verdicts()]).toEqual([[], expected]);
  });

  test('reports a wait on a live recipient as unresolved and not actionable', async () => {
    const { say, peer, verdicts } = await startAsker();
    await say('Which schema?');
    await peer.ack();
    expect(await verdicts()).toEqual(['unresolved, since the answerer is live.']);
  });

  test('reports a wait as actionable when the recipient’s item is finished', async () => {
    const { fleet, box, say, verdicts } = await startAsker();
    const builder = await box.agent('builder', { perItem: true });
    const ref = await fleet.item('theirs', { assign: 'builder' });
    const turn = await builder.begin();
    await turn.api.items.claim({ ref });
    await say('Which schema?', turn.session);
    await fleet.owner.items.accept({ ref });
    expect(await verdicts()).toEqual([expect.stringMatching(/^! the answerer’s own item is finished/)]);
  });

  test.each([
    [19, dead],
    [20, []],
  ])('scans only the last 20 messages: a question followed by %i others', async (count, expected) => {
    const { say, endPeer, verdicts } = await startAsker();
    await say('Which schema?');
    await endPeer();
    for (let n = 0; n < count; n++) await say('Noted.', 'steering');
    expect(await verdicts()).toEqual(expected);
  });

  test.each(['a reply', 'a message of its own'])('omits a recipient that sent %s before ending', async (how) => {
    const { fleet, say, peer, verdicts } = await startAsker();
    const id = await say('Which schema?');
    await fleet.advanceClock(second);
    await peer.ack();
    await peer.api.messages.send({ to: 'asker', text: 'The new one.', replyTo: how === 'a reply' ? id : undefined });
    await peer.api.sessions.end();
    expect(await verdicts()).toEqual([]);
  });

  test('omits an earlier question when the latest one was answered', async () => {
    const { fleet, say, endPeer, verdicts } = await startAsker();
    const other = await fleet.agent('other');
    await say('Which schema?');
    await endPeer();
    await other.api.messages.reply({ id: await say('Which schema?', 'other'), text: 'The new one.' });
    expect(await verdicts()).toEqual([]);
  });

  test('reports a question to steering as awaiting-seat instead', async () => {
    const { say, peer, verdicts, findings } = await startAsker();
    await peer.api.seats.take();
    await say('Which schema?', 'steering');
    await peer.api.sessions.end();
    expect([await verdicts(), (await findings('awaiting-seat')).length]).toEqual([[], 1]);
  });
});

test('awaiting-seat counts unacknowledged steering mail while no seat is held', async () => {
  const { fleet, findings } = await start();
  const [a, lead] = [await fleet.agent('a'), await fleet.agent('lead')];
  const send = () => fleet.advanceClock(minute).then(() => a.api.messages.send({ to: 'steering', text: 'Done.' }));
  const awaiting = async () => (await findings('awaiting-seat')).map(({ text }) => Number.parseInt(text, 10));
  await lead.api.seats.take();
  await send();
  await lead.ack();
  await send();
  expect(await awaiting()).toEqual([]);
  await lead.api.sessions.end();
  await send();
  expect(await awaiting()).toEqual([2]);
  await a.api.seats.take();
  expect(await awaiting()).toEqual([]);
});
