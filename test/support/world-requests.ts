import { chosenSecret, type Side } from './world.ts';

/**
 * Returns a request for each operation that succeeds in a fresh world. It sets every field that can reference a
 * resource, and only those fields differ between the two sides.
 */
export function requestsOf(side: Side): Record<string, Record<string, unknown>> {
  const { room, document, machine, agent, peer, runner, session, wake, direct, question, held, fence, open } = side;
  const text = 'some words';
  const url = `${side.receiverUrl}/${chosenSecret}`;
  const item = { title: text, after: [held], documents: [document] };
  const post = { room, text, replyTo: question, session };
  const bare = `agents.list rooms.list items.list documents.list sessions.start sessions.list seats.list
    elections.figures obligations.list chief.get chief.rotate chief.runs topics.list machines.list launches.list
    bridges.list mail.steering notices.list channels.list recap.get history.get projects.list projects.pause projects.resume
    policy.get tokens.signIn tokens.list status.get waits.list`;

  return {
    ...Object.fromEntries(bare.split(/\s+/).map((name) => [name, {}])),
    'messages.post': post,
    'messages.preview': post,
    'messages.list': { room },
    'messages.send': { to: side.turnSession, text, replyTo: direct, item: held, session },
    'messages.reply': { id: direct, text, session },
    'messages.get': { id: direct },
    'messages.why': { messageId: question },
    'wakes.ack': { id: wake },
    'turns.end': { wake, session },
    'elections.pass': { messageId: question },
    'elections.dismiss': { messageId: question },
    'elections.get': { messageId: question },
    'agents.create': { name: 'new', role: text, rooms: [room], webhook: url },
    'agents.update': { name: peer, webhook: url },
    'agents.remove': { name: agent },
    'agents.stop': { name: runner },
    'agents.resume': { name: runner },
    'rooms.create': { name: 'new', agents: [agent] },
    'rooms.update': { name: room, add: [peer], remove: [agent] },
    'rooms.sync': { name: room, agents: [{ name: peer }, { name: 'new', role: text }] },
    'items.create': item,
    'items.update': { ref: open, ...item },
    'items.assign': { ref: open, agent: peer },
    'items.accept': { ref: side.reviewed },
    'items.cancel': { ref: held },
    'items.reopen': { ref: side.reviewed, assign: peer },
    'items.import': { items: [item, { title: 'more', afterEntries: [0] }] },
    'items.get': { ref: held },
    'items.claim': { ref: open, session },
    'items.next': { session },
    'items.release': { ref: held, fence },
    'items.note': { ref: held, fence, text },
    'items.report': { ref: held, fence, kind: 'outcome', text },
    'items.land': { ref: held, fence, pullRequest: `${side.receiverUrl}/acme/shop/pull/1` },
    'documents.save': { name: document, body: text },
    'documents.get': { name: document },
    'sessions.end': { session },
    'sessions.park': { reason: text, item: open, session },
    'toolCalls.start': { callId: '1', name: 'Bash', session },
    'toolCalls.finish': { callId: '1', session },
    'seats.take': { document, session },
    'seats.leave': { document },
    'chief.set': { agent: peer },
    'chief.decide': { run: side.run, decisions: [{ obligation: side.obligation, action: 'close' }] },
    'chief.run': { id: side.run },
    'topics.record': { run: 'new', topics: [{ name: text }] },
    'topics.cover': { name: side.topic },
    'topics.uncover': { name: side.topic },
    'topics.promote': { name: side.topic, ...item },
    'machines.add': { name: 'new' },
    'machines.remove': { name: side.spareMachine },
    'machines.setSurface': { machine, surface: 'claude-cli', disabledFor: text },
    'launches.preview': { agent: runner },
    'launches.create': { agent: runner, text },
    'launches.cancel': { id: side.launch },
    'evidence.get': { of: runner },
    'relay.sync': { readings: { lanes: 2, freeBytes: 8e9, load: 0.5, cores: 2 } },
    'relay.begin': { wake: side.turnWake },
    'relay.progress': { nativeId: 'native' },
    'relay.finish': { wake: side.turnWake, ending: 'exited', exitCode: 0, nativeId: 'native', lines: [], text },
    'relay.landed': { id: side.job, ref: side.landing, result: 'landed', why: '', output: '', commit: null },
    'hooks.fire': { harness: 'claude', nativeId: 'native', event: 'prompt', mayInject: true },
    'hooks.confirm': { delivery: wake },
    'mail.resend': { agent },
    'mail.withdraw': { agent },
    'report.get': { document, session },
    'report.dismiss': { id: side.finding, session },
    'report.mend': { id: side.finding, session },
    'notices.create': { text, item: held },
    'notices.read': { ids: [side.notice] },
    'notices.answer': { id: side.notice, text },
    'channels.add': { kind: 'webhook', url },
    'channels.retry': { id: side.channel },
    'channels.remove': { id: side.channel },
    'bridges.connect': { platform: 'telegram', token: chosenSecret, appToken: chosenSecret, apiUrl: url, room },
    'bridges.allow': { bridge: 'telegram', name: 'visitor' },
    'bridges.disallow': { bridge: 'telegram', name: 'guest' },
    'projects.create': { name: 'new' },
    'policy.set': { values: { 'routing.leaseSeconds': 30 } },
    'tokens.create': { kind: 'agent', name: agent },
    'tokens.revoke': { id: side.tokenId },
  };
}
