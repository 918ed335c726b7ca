import { describe, expect, test } from 'vitest';
import { platforms } from '../../../src/domain/notices/bot.ts';
import { type ApprovalKind, quoteSubject } from '../../../src/protocol/approval.ts';
import { startChat } from '../../support/chats/index.ts';
import type { FakeChat } from '../../support/chats/service.ts';
import { pollOptions, second, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const startFleet = useFleet();

/** Starts a turn on a simulated relay, in a fleet that holds a connection to `chat`. */
async function startTurn(chat: FakeChat) {
  const fleet = await startFleet({ holdsBots: true });
  const agent = await (await addMachine(fleet)).agent('a', { rooms: ['lobby'] });
  await fleet.say('Is the build green?');
  const { relay } = (await agent.begin()).api;
  async function waitForMessage(text: string) {
    const findMessage = () => chat.sentMessages.findLast((message) => message.text.includes(text));
    // Advancing the clock ends the minimum interval between a channel's messages.
    await expect.poll(() => fleet.advanceClock(second / 2).then(findMessage), pollOptions).toBeDefined();
    return findMessage() ?? expect.fail(`No message contains "${text}".`);
  }
  return {
    fleet,
    waitForMessage,
    async pairChat() {
      const { code } = await fleet.owner.bridges.connect({ ...chat.bot, room: 'lobby' });
      await expect.poll(chat.getListenerCount, pollOptions).toBe(1);
      chat.postMessage(`!pair ${code}`);
      await waitForMessage('Paired as owner');
    },
    requestApproval: async (subject: string, kind: ApprovalKind = 'command') =>
      (await relay.requestApproval({ kind, subject })).id ?? 0,
    getOutcome: async (id: number) => (await relay.getApproval({ id })).outcome,
  };
}

async function startPairedTurn(chat: FakeChat) {
  const turn = await startTurn(chat);
  await turn.pairChat();
  return turn;
}

describe.each(platforms)('an approval in a %s chat', (platform) => {
  test('a press decides it, is acknowledged, and replaces the buttons with the decision', async () => {
    const chat = await startChat[platform]();
    const { requestApproval, getOutcome, waitForMessage } = await startPairedTurn(chat);
    for (const [label, decision, outcome] of [
      ['Once', 'allowed once', { status: 'approved', isAlways: false }],
      ['Always', 'allowed always', { status: 'approved', isAlways: true }],
      ['Deny', 'denied', { status: 'denied', reason: 'The owner denied this.' }],
    ] as const) {
      const subject = `echo ${label} || rm *a* <@11> :x: @everyone \`\`\` &amp;`;
      const id = await requestApproval(subject);
      const message = await waitForMessage(subject);
      expect(message).toMatchObject({ isLiteral: true, pings: [] });
      expect(message.buttons.map((button) => button.label)).toEqual(['Once', 'Always', 'Deny']);
      const press = chat.pressButton(message.id, label);
      expect(await waitForMessage(`Approval ${id} was`)).toMatchObject({
        id: message.id,
        text: `${message.text}\n\nApproval ${id} was ${decision}.`,
        buttons: [],
        isLiteral: true,
      });
      expect(await getOutcome(id)).toMatchObject(outcome);
      await expect.poll(() => press.isAcknowledged, pollOptions).toBe(true);
    }
    expect(chat.privateResponses).toEqual([]);
  });

  test('a redelivery, a second press and a press after approvals.decide report the first decision', async () => {
    const chat = await startChat[platform]();
    const { fleet, requestApproval, waitForMessage } = await startPairedTurn(chat);
    const [pressedId, decidedId] = [await requestApproval('npm ci'), await requestApproval('npm publish')];
    const [pressed, decided] = [await waitForMessage('npm ci'), await waitForMessage('npm publish')];
    await fleet.owner.approvals.decide({ id: decidedId, decision: 'deny' });
    const press = chat.pressButton(pressed.id, 'Once');
    await waitForMessage('was allowed once');
    press.redeliver();
    chat.pressButton(pressed.id, 'Always');
    chat.pressButton(decided.id, 'Always');

    expect(await waitForMessage('was denied')).toMatchObject({ id: decided.id, buttons: [] });
    await expect
      .poll(() => chat.privateResponses.slice(-2).map(({ text }) => text), pollOptions)
      .toEqual([
        `Approval ${pressedId} was already allowed once. Nothing changed.`,
        `Approval ${decidedId} was already denied. Nothing changed.`,
      ]);
    expect((await waitForMessage('npm ci')).text).toBe(`${pressed.text}\n\nApproval ${pressedId} was allowed once.`);
    expect((await fleet.owner.approvals.grants()).grants).toEqual([]);
  });

  test('a press by a stranger or a guest, in another chat, or with another value changes nothing', async () => {
    const chat = await startChat[platform]();
    const { fleet, requestApproval, getOutcome, waitForMessage } = await startPairedTurn(chat);
    const id = await requestApproval('npm publish');
    const message = await waitForMessage('npm publish');
    async function expectWarning(options: Parameters<FakeChat['pressButton']>[2], text: string) {
      const responseCount = chat.privateResponses.length;
      chat.pressButton(message.id, 'Always', options);
      await expect
        .poll(() => chat.privateResponses[responseCount], pollOptions)
        .toEqual({ userId: chat.users[options?.from ?? 'owner'], text: expect.stringContaining(text) });
    }
    await expectWarning({ from: 'stranger' }, 'Only the owner');
    const { code } = await fleet.owner.bridges.allow({ bridge: platform, name: 'guest' });
    chat.postMessage(`!pair ${code}`, { from: 'stranger' });
    await waitForMessage('Paired as guest');
    await expectWarning({ from: 'stranger' }, 'Only the owner');
    await expectWarning({ inPrivate: true }, 'in a paired chat');
    await expectWarning({ value: 'approval:always:99999999999:x' }, 'matches no approval');
    await expectWarning({ value: message.buttons[1].value.replace(/.{16}$/, 'a'.repeat(16)) }, 'matches no approval');
    expect([await getOutcome(id), await waitForMessage('npm publish')]).toEqual([{ status: 'pending' }, message]);
  });

  test('a long subject arrives whole after a rate limit, with buttons on only the last part', async () => {
    const chat = await startChat[platform]();
    const { requestApproval, getOutcome, waitForMessage } = await startPairedTurn(chat);
    const subject = `${'\u200b\u200b &``😀'.repeat(249)}the end`;
    chat.service.rateLimitedCount = 1;
    const id = await requestApproval(subject);
    const last = await waitForMessage('to answer)');
    const parts = chat.sentMessages.filter(({ text }) => text.startsWith(`Approval ${id}, part`));
    expect(parts.map(({ text }) => text.replace(/^.*\n…?|…$/g, '')).join('')).toContain(quoteSubject(subject));
    expect(parts.filter(({ buttons }) => buttons.length > 0)).toEqual([parts.at(-1)]);
    chat.pressButton(last.id, 'Once');
    expect((await waitForMessage('was allowed once')).text).toContain(last.text);
    expect(await getOutcome(id)).toMatchObject({ status: 'approved' });
  });

  test('a reply denies it with a reason, and answers a question, which has no buttons', async () => {
    const chat = await startChat[platform]();
    if ('settings' in chat) chat.settings.isInteractive = false;
    const { requestApproval, getOutcome, waitForMessage } = await startPairedTurn(chat);
    const [commandId, questionId] = [await requestApproval('npm publish'), await requestApproval('Tabs?', 'question')];
    const [command, question] = [await waitForMessage('npm publish'), await waitForMessage('Tabs?')];
    expect(question.buttons).toEqual([]);
    chat.postMessage('deny: not before Monday', { replyTo: command.id });
    chat.postMessage('Spaces', { replyTo: question.id });
    await expect.poll(() => getOutcome(questionId), pollOptions).toMatchObject({ answer: 'Spaces' });
    expect(await getOutcome(commandId)).toMatchObject({ reason: 'The owner denied this: not before Monday' });
  });
});

test('approvals that precede the pairing arrive separately from the other open notices', async () => {
  const chat = await startChat.telegram();
  const { fleet, pairChat, requestApproval, waitForMessage } = await startTurn(chat);
  for (const name of ['one', 'two']) {
    await fleet.owner.notices.create({ text: `Notice ${name}` });
    await requestApproval(`echo ${name}`);
  }
  await pairChat();
  await waitForMessage('echo two');
  const messages = chat.sentMessages.filter(({ text }) => /Notice|echo/.test(text));
  expect(messages.map(({ text, buttons }) => [text.match(/(Notice|echo) \w+/g), buttons.length])).toEqual([
    [['Notice two', 'Notice one'], 0],
    [['echo one'], 3],
    [['echo two'], 3],
  ]);
});
