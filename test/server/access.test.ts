import { expect, test } from 'vitest';
import { operations } from '../../src/domain/operations.ts';
import { useFleet } from '../support/fleet.ts';
import { chosenSecret, startWorld } from '../support/world.ts';
import { requestsOf } from '../support/world-requests.ts';

const start = useFleet();

/** Allowed token kinds per operation. Duplicates the declarations on purpose: widening access needs two edits. */
const table = {
  owner: `
    agents.create agents.update agents.remove agents.stop agents.resume rooms.sync elections.figures
    items.update items.assign items.accept items.cancel items.reopen items.import documents.save sessions.list
    obligations.list chief.get chief.set chief.rotate chief.run chief.runs topics.cover topics.uncover topics.promote
    machines.add machines.list machines.remove machines.setSurface
    launches.preview launches.create launches.cancel launches.list
    evidence.get mail.resend mail.withdraw mail.steering notices.list notices.read notices.answer
    channels.add channels.list channels.retry channels.remove recap.get history.get status.get waits.list
    approvals.list approvals.decide approvals.grants approvals.revoke
    bridges.connect bridges.list bridges.allow bridges.disallow
    projects.create projects.list projects.pause projects.resume policy.get policy.set
    tokens.create tokens.signIn tokens.list tokens.revoke`,
  'owner chat': 'messages.why elections.get rooms.create rooms.update',
  'owner chat agent turn': 'messages.post messages.preview messages.list agents.list rooms.list notices.create',
  'owner agent turn': `
    messages.send messages.get items.create items.get items.list items.release items.note documents.get documents.list
    sessions.end seats.leave seats.list chief.decide topics.record topics.list report.get report.dismiss report.mend`,
  'agent turn': `
    messages.reply wakes.ack turns.end elections.pass elections.dismiss items.claim items.next items.report items.land
    sessions.start sessions.park toolCalls.start toolCalls.finish seats.take hooks.fire hooks.confirm`,
  turn: 'relay.progress relay.requestApproval relay.getApproval',
  machine: 'relay.sync relay.begin relay.finish relay.landed',
};
const words = (text: string) => text.trim().split(/\s+/);
const callers = new Map(
  Object.entries(table).flatMap(([kinds, names]) => words(names).map((name) => [name, words(kinds)] as const)),
);
const kinds = ['owner', 'chat', 'agent', 'turn', 'machine'] as const;

test('the access table matches the declared callers of every operation', () => {
  const declared = [...operations].map(([name, operation]) => [name, operation.callers.toSorted()]);
  const listed = [...callers].map(([name, may]) => [
    name,
    [...new Set(may.map((kind) => (kind === 'turn' ? 'agent' : kind)))].sort(),
  ]);
  expect(Object.fromEntries(declared)).toEqual(Object.fromEntries(listed));
});

test('every operation rejects missing, invalid and unlisted tokens without a write', async () => {
  const world = await startWorld(start);
  const { owner } = world.fleet;
  const revoked = await owner.tokens.create({ kind: 'owner', name: 'revoked' });
  expect(await world.call(revoked.token, 'status.get', {})).toMatchObject({ status: 200 });
  await owner.tokens.revoke({ id: revoked.id });
  await owner.agents.remove({ name: world.theirs.peer });
  await world.call(world.theirs.tokens.machine, 'relay.finish', requestsOf(world.theirs)['relay.finish']);
  const dead = {
    none: undefined,
    unknown: 'wb_unknown',
    revoked: revoked.token,
    'a removed agent’s': world.theirs.peerToken,
    'an ended turn’s': world.theirs.tokens.turn,
  };
  const requests = requestsOf(world.ours);
  const before = await world.tables.version();

  for (const [name, may] of callers) {
    for (const [kind, token] of Object.entries(dead))
      expect.soft((await world.call(token, name, requests[name])).status, `${name}, ${kind}`).toBe(401);
    for (const kind of kinds.filter((one) => !may.includes(one)))
      expect.soft((await world.call(world.tokens[kind], name, requests[name])).status, `${name}, ${kind}`).toBe(403);
  }
  expect(await world.tables.version()).toBe(before);
});

test('the change stream, wake stream and MCP accept only their allowed token kinds', async () => {
  const { url, tokens, ours, theirs } = await startWorld(start);
  const openTo = async (path: string, init = {}) => {
    const admitted = [];
    for (const [kind, token] of Object.entries({ ...tokens, none: '' })) {
      const accept = 'application/json, text/event-stream';
      const headers = { authorization: `Bearer ${token}`, accept, 'content-type': 'application/json' };
      const response = await fetch(url + path, { ...init, headers });
      await response.body?.cancel();
      if (response.ok) admitted.push(kind);
      else expect(response.status).toBe(token ? 403 : 401);
    }
    return admitted;
  };
  expect(await openTo('/api/v1/changes')).toEqual(['owner']);
  // An agent token opens its own stream regardless of the `agent` parameter.
  expect(await openTo(`/api/v1/wakes?agent=${ours.runner}`)).toEqual(['agent', 'machine']);
  expect(await openTo(`/api/v1/wakes?agent=${ours.agent}`)).toEqual(['agent']);
  expect(await openTo(`/api/v1/wakes?agent=${theirs.runner}`)).toEqual(['agent']);
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  expect(await openTo('/mcp', { method: 'POST', body })).toEqual(['agent', 'turn']);
});

test('every operation succeeds for an allowed caller, and only those that create a secret return one', async () => {
  const world = await startWorld(start);
  const requests = requestsOf(world.ours);
  expect(Object.keys(requests).sort()).toEqual([...operations.keys()].sort());
  const tokenPattern = /wb_[\w-]{43}|#code=|"code": ?"\w{5}-\w{5}"/;
  const secretPattern = new RegExp(`${tokenPattern.source}|whsec_|${chosenSecret}`);
  const showing = [];

  for (const [name, may] of callers) {
    // Prefer the agent token, since `requests` refer to that agent's resources.
    const kind = (may.includes('agent') ? 'agent' : may[0]) as (typeof kinds)[number];
    const send = (more = {}) =>
      world.call(world.tokens[kind], name, {
        ...requests[name],
        ...(kind === 'owner' && { project: world.ours.project }),
        key: 'k',
        ...more,
      });
    const [first, repeat, refused] = [await send(), await send(), await send({ unknown: chosenSecret })];
    expect.soft([first, repeat, refused], name).toMatchObject([{ status: 200 }, { status: 200 }, { status: 400 }]);
    if (secretPattern.test(first.text + repeat.text)) showing.push(name);
    expect.soft(first.text + repeat.text + refused.text, name).not.toContain(chosenSecret);

    const rows = await world.tables.rows();
    const isKept = (row: string) =>
      (/^(agents|channels|bots) /.test(row) ? tokenPattern : secretPattern).test(row.replaceAll('""', '"'));
    expect.soft(rows.filter(isKept), name).toEqual([]);
    if (operations.get(name)?.effect === 'write') await world.restore();
  }
  expect(showing.sort()).toEqual(
    words(`agents.create agents.update bridges.allow bridges.connect channels.add machines.add relay.begin tokens.create
 tokens.signIn`),
  );
  expect([...world.log, ...world.fleet.warnings].join('\n')).not.toMatch(secretPattern);
});

/** Returns copies of `ours`, each with one leaf value replaced by the differing value from `theirs`. */
function mixtures(ours: object, theirs: object): [string, object][] {
  return Object.entries(ours).flatMap(([field, value]) => {
    const other = theirs[field as keyof object];
    const withIt = (part: unknown) => Object.assign(structuredClone(ours), { [field]: part });
    if (typeof value === 'object' && value) return mixtures(value, other).map(([, part]) => [field, withIt(part)]);
    return value === other ? [] : [[field, withIt(other)] as [string, object]];
  }) as [string, object][];
}

/** Calls that may succeed: another field selects the session, or a late call is a no-op. Isolation still applies. */
const ignored = [
  /^(messages\.post chat|messages\.preview \w+|(turns\.end|messages\.(send|reply)) agent) session$/,
  /^(relay\.landed machine|hooks\.confirm \w+) (?!project)/,
  // The call succeeds, and marks the run failed.
  /^chief\.decide agent decisions$/,
];

test('operations reject another project’s or machine’s resources without exposing or changing them', async () => {
  const world = await startWorld(start);
  const [ours, theirs] = [requestsOf(world.ours), requestsOf(world.theirs)];
  const { project } = world.theirs;
  const marks = Object.values(world.theirs).filter((value) => /^([a-z]+_|WB-)/.test(String(value))) as string[];
  let version = await world.tables.version();

  for (const [name, may] of callers) {
    const mixed = mixtures(ours[name], theirs[name]);
    const attempts: [string, object][] = [...mixed, ['project', { ...theirs[name], project }], ['nothing', ours[name]]];
    if (mixed.length > 1) attempts.push(['everything', theirs[name]]);
    if (name === 'messages.send') attempts.push(['to', { to: world.theirs.agent, text: 'some words' }]);

    for (const kind of kinds.filter((one) => one !== 'owner' && may.includes(one))) {
      for (const [field, input] of attempts) {
        const label = `${name} ${kind} ${field}`;
        const { status, text } = await world.call(world.tokens[kind], name, input);
        const sent = JSON.stringify(input);
        const unsent = (sent.match(/[\w-]*zebra[^"]*/g) ?? []).reduce((left, echo) => left.replaceAll(echo, ''), text);
        const shown = ['zebra', ...marks.filter((mark) => !sent.includes(mark))].filter((mark) =>
          new RegExp(`${mark}(?!\\d)`).test(unsent),
        );
        expect.soft(shown, `${label}: ${text}`).toEqual([]);
        if (field !== 'nothing' && !ignored.some((pattern) => pattern.test(label)))
          expect.soft([403, 404, 409], `${label}: ${text}`).toContain(status);

        if ((await world.tables.version()) === version) continue;
        expect.soft(status, `${label} wrote`).toBe(200);
        const rows = new Set(await world.tables.rows());
        expect
          .soft(
            world.theirRows.filter((row) => !rows.delete(row)),
            label,
          )
          .toEqual([]);
        expect
          .soft(
            [...rows].filter((row) => marks.some((mark) => row.includes(mark))),
            label,
          )
          .toEqual([]);
        await world.restore();
        version = await world.tables.version();
      }
    }
  }
});

test('an agent cannot use another agent’s session, wake, claim, seat, mail or room', async () => {
  const world = await startWorld(start);
  const { ours } = world;
  const requests = requestsOf(ours);
  const text = 'some words';
  const succeeded = [];
  const attempts: [string, object][] = [
    ...[...callers]
      .filter(([, may]) => may.includes('agent'))
      .map(([name]): [string, object] => [name, requests[name]]),
    ['messages.post', { room: ours.room, text }],
    ['messages.post', { room: ours.room, text, author: ours.agent }],
    ['messages.get', { id: ours.question }],
    ['messages.reply', { id: ours.question, text }],
    ['messages.reply', { id: ours.direct, text }],
    ['messages.send', { to: 'owner', text, replyTo: ours.direct }],
    ['turns.end', { wake: ours.wake }],
    ['seats.take', { document: ours.document }],
    ['items.claim', { ref: ours.held }],
    ['report.get', {}],
  ];
  const isOfAgent = (row: string) =>
    // Exclude items: creating a dependant of `ours.held` legitimately updates its row.
    !row.startsWith('items ') && [ours.session, ours.wake, ours.direct, ours.question].some((id) => row.includes(id));
  const before = (await world.tables.rows()).filter(isOfAgent).sort();

  for (const [name, input] of attempts) {
    const reply = await world.call(ours.peerToken, name, input);
    expect.soft(reply.text, name).not.toContain('private');
    expect.soft((await world.tables.rows()).filter(isOfAgent).sort(), name).toEqual(before);
    if (reply.status !== 200) expect.soft([403, 404, 409], `${name}: ${reply.text}`).toContain(reply.status);
    else succeeded.push(name);
    if (reply.status === 200) await world.restore();
  }
  // Operations on shared project data, operations on the caller only, and three no-ops.
  expect(succeeded.sort()).toEqual(
    words(`agents.list documents.get documents.list items.create items.get items.list notices.create rooms.list
      seats.list topics.list topics.record hooks.fire sessions.start elections.dismiss elections.pass hooks.confirm`).sort(),
  );
});
