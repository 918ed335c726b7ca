import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { addMachine } from '../support/machine.ts';

const start = useFleet();

async function connect(url: string, token: string) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  onTestFinished(() => client.close());
  return client;
}

test('a turn token acts as its session over MCP, lists worker tools, and expires with the turn', async () => {
  const fleet = await start();
  const a = await (await addMachine(fleet)).agent('a');
  const ref = await fleet.item('work', { assign: 'a' });
  const turn = await a.begin();
  const client = await connect((await fleet.serve()).url, turn.token);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect([names.includes('items_claim'), names.includes('chief_decide')]).toEqual([true, false]);

  expect(await client.callTool({ name: 'items_claim', arguments: { ref } })).toMatchObject({
    content: [{ text: '{"fence":1}' }],
  });
  expect(await fleet.sql('select holder_session_id as id from watchbill.items')).toEqual([{ id: turn.session }]);
  expect(await client.callTool({ name: 'items_note', arguments: { ref, fence: 9, text: 'x' } })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/^stop: you no longer hold this/) }],
  });
  expect(await client.callTool({ name: 'agents_remove', arguments: { name: 'a' } })).toMatchObject({ isError: true });
  await turn.finish();
  await expect(client.listTools()).rejects.toThrow();
});

test.each([{ threadId: 'first' }, { 'claudecode/toolUseId': 'call-first' }])(
  'an MCP call with _meta %o is attributed to the matching session',
  async (_meta) => {
    const fleet = await start();
    const me = await fleet.agent('me', { surface: 'claude-operator' });
    for (const nativeId of ['first', 'second']) {
      await fleet.advanceClock(1);
      await me.api.hooks.fire({
        harness: 'claude',
        nativeId,
        event: 'call-start',
        mayInject: true,
        call: { id: `call-${nativeId}`, name: 'x', summary: '' },
      });
    }
    const client = await connect((await fleet.serve()).url, me.token);
    await client.callTool({ name: 'items_claim', arguments: { ref: await fleet.item('work') }, _meta });
    expect(
      await fleet.sql('select native_id from watchbill.sessions s join watchbill.items on holder_session_id = s.id'),
    ).toEqual([{ native_id: 'first' }]);
  },
);

test('MCP rejects an owner token', async () => {
  const { url, token } = await (await start()).serve();
  await expect(connect(url, token)).rejects.toThrow(/agent’s token/);
});
