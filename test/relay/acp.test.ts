import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { runAcp } from '../../src/relay/drivers/acp.ts';
import { getRequiredGrant } from '../../src/relay/drivers/acp-permissions.ts';
import { pollOptions } from '../cli/local/support.ts';
import { createTurnFixture } from './turn-fixture.ts';

const createScriptedTurn = (script, overrides = {}) =>
  createTurnFixture([resolve('test/relay/acp-agent.js'), JSON.stringify(script)], overrides);

async function runScript(script, overrides = {}) {
  const { turn, captured } = createScriptedTurn(script, overrides);
  const result = await runAcp(turn);
  const requests = captured.log.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  return { result, ...captured, requests, methods: requests.slice(1).map(({ method }) => method.slice(8)) };
}

const createShellCall = (command) => ({ toolCallId: 'c1', kind: 'execute', title: 'Run', rawInput: { command } });
const createFileCall = (path, kind = 'edit') => ({ toolCallId: 'c1', kind, locations: [{ path }] });
const resumeAndLoad = { loadSession: true, sessionCapabilities: { resume: {} } };
const notFoundError = { code: -32002 };

test('sends instructions and MCP servers in a first turn, and records its calls, final text and cost', async () => {
  const { result, requests, started, observed } = await runScript({
    capabilities: { mcpCapabilities: { http: true } },
    steps: [
      { say: 'Let me look.' },
      { update: { sessionUpdate: 'tool_call', toolCallId: 'c1', title: 'Terminal', status: 'pending', rawInput: {} } },
      { update: { sessionUpdate: 'tool_call_update', ...createShellCall('TOKEN=abc make') } },
      { update: { sessionUpdate: 'tool_call_update', toolCallId: 'c1', status: 'failed', rawOutput: 'PRIVATE' } },
      { say: 'An index ' },
      { say: 'is missing.' },
      { update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.5, currency: 'USD' } } },
    ],
    response: { usage: { totalTokens: 130, inputTokens: 20, outputTokens: 10, cachedReadTokens: 100 } },
  });
  expect(result).toEqual({
    exitCode: 0,
    contextTokens: 9,
    text: 'An index is missing.',
    denials: [],
    usage: { inputTokens: 20, outputTokens: 10, dollars: 0.5, cumulative: ['dollars'], readings: [{ dollars: 0.5 }] },
  });
  expect(requests[1].mcpServers).toMatchObject([{ name: 'watchbill', headers: [{ value: 'Bearer turn-token' }] }]);
  expect(requests[2].prompt[0].text).toBe('You are ada.\n\nWhy is it slow?');
  expect(started).toEqual(['fresh']);
  const call = { id: 'c1', name: 'execute', summary: 'TOKEN=[redacted] make' };
  expect(observed).toEqual([
    { event: 'call-start', call },
    { event: 'call-end', call: { ...call, failed: true } },
  ]);
});

test.each([
  [resumeAndLoad, {}, ['resume'], 'old'],
  [{ loadSession: true }, {}, ['load'], 'old'],
  [resumeAndLoad, { 'session/resume': notFoundError }, ['resume', 'load'], 'old'],
  [
    resumeAndLoad,
    { 'session/resume': notFoundError, 'session/load': notFoundError },
    ['resume', 'load', 'new'],
    'fresh',
  ],
  [{}, {}, ['new'], 'fresh'],
])('with capabilities %j and errors %j, calls %j', async (capabilities, errors, expectedMethods, id) => {
  const outcome = await runScript({ capabilities, errors, steps: [{ say: 'Now.' }] }, { nativeId: 'old' });
  expect(outcome).toMatchObject({
    methods: [...expectedMethods, 'prompt'],
    started: [id],
    observed: [],
    result: { text: 'Now.' },
  });
  expect(outcome.requests.at(-1).prompt[0].text.includes('You are ada.')).toBe(id === 'fresh');
});

test('does not start a new conversation after a credentials error', async () => {
  const outcome = await runScript(
    { capabilities: resumeAndLoad, errors: { 'session/resume': { code: -32000 } } },
    { nativeId: 'old' },
  );
  expect(outcome).toMatchObject({ methods: ['resume'], started: [], result: { stop: { kind: 'credentials' } } });
});

const createFailingScript = (error) => ({ errors: { 'session/prompt': error } });
const codexError = {
  sessionUpdate: 'session_info_update',
  _meta: { codex: { threadStatus: { type: 'systemError' } } },
};

test.each([
  ['rate-limited', createFailingScript({ code: -32603, data: { errorKind: 'rate_limit' } })],
  ['overloaded', createFailingScript({ code: -32603, data: { errorKind: 'server_error' } })],
  ['plan-exhausted', createFailingScript({ code: -32003 })],
  ['overloaded', { steps: [{ update: codexError }, { say: 'At capacity.' }] }],
  ['rejected', { response: { stopReason: 'refusal' } }],
  [undefined, createFailingScript({ code: -32603 })],
])('classifies a failure as %s, and returns no reply', async (kind, script) => {
  const { result } = await runScript(script);
  expect([result.stop?.kind, result.text, result.exitCode]).toEqual([kind, '', 1]);
});

test('allows a permission request once, or denies it and reports the missing level', async () => {
  const steps = [
    { update: { sessionUpdate: 'tool_call', ...createShellCall('git push') } },
    { ask: { toolCallId: 'c1' } },
  ];
  expect((await runScript({ steps }, { allow: 'push' })).result).toMatchObject({ text: 'allow_once', denials: [] });
  expect((await runScript({ steps }, { allow: 'commit' })).result).toMatchObject({
    text: 'reject_once',
    denials: [{ tool: 'execute(git push)', grant: 'push' }],
  });
  const alwaysOnly = await runScript(
    { steps: [{ ask: createFileCall('a'), kinds: ['allow_always'] }] },
    { allow: 'edit' },
  );
  expect(alwaysOnly.result.text).toBe('cancelled');
});

test.each([
  [createFileCall('/repo/a.ts', 'read'), 'read'],
  [createFileCall('/home/a.ts', 'read'), null],
  [createFileCall('/repo/a.ts'), 'edit'],
  [createFileCall('/repo/../repo2/a.ts'), null],
  [createFileCall('/repo/.git/config'), null],
  [{ kind: 'edit' }, null],
  [{ kind: 'fetch', title: 'A page' }, null],
  [createShellCall('git diff HEAD'), 'read'],
  [createShellCall('git diff --out""put=a'), null],
  [createShellCall('git commit -m "a; b"'), 'commit'],
  [createShellCall(['/bin/bash', '-lc', 'git push']), 'push'],
  [createShellCall('npm test -- a'), 'read'],
  [createShellCall('npm tests'), null],
  [createShellCall('npm test && make'), null],
  [createShellCall('npm test "$(make)"'), null],
  [createShellCall('npm test\nmake'), null],
  [createShellCall('npm test > a'), null],
  [{ kind: 'other', title: 'mcp__watchbill__claim' }, 'read'],
  [{ kind: 'other', title: 'mcp__mail__send' }, null],
  [{ kind: 'execute', title: 'mcp.watchbill.claim', rawInput: { server: 'watchbill' } }, 'read'],
  [{ kind: 'execute', title: 'watchbill_script' }, null],
])('%j requires level %s', (call, grant) => {
  expect(getRequiredGrant(call, { cwd: '/repo', commands: ['npm test'] })).toBe(grant);
});

test('sets the model and effort when the agent offers those options', async () => {
  const options = ['small', 'large'].map((value) => ({ value, name: value }));
  const createSelectOption = (id, category) => ({
    id,
    name: id,
    category,
    type: 'select',
    currentValue: 'small',
    options,
  });
  const configOptions = [createSelectOption('m', 'model'), createSelectOption('e', 'thought_level')];
  const { result, requests } = await runScript({ configOptions }, { model: 'large', effort: 'large' });
  expect(result).toMatchObject({ model: 'large', effort: 'large' });
  expect(requests.slice(2, 4)).toMatchObject(['m', 'e'].map((configId) => ({ configId, value: 'large' })));
});

test('switches an auto-approving agent to a mode that requests permission', async () => {
  const modes = { currentModeId: 'auto', availableModes: ['auto', 'default'].map((id) => ({ id, name: id })) };
  const { methods, requests } = await runScript({ modes });
  expect([methods, requests[2].modeId]).toEqual([['new', 'set_mode', 'prompt'], 'default']);
});

test('configures the stdio bridge for an agent without MCP over HTTP', async () => {
  const [server] = (await runScript({})).requests[1].mcpServers;
  expect(server.args).toEqual([resolve('dist/connect/bridge.js')]);
  expect(server.env).toContainEqual({ name: 'WATCHBILL_TOKEN', value: 'turn-token' });
});

test('returns a nonzero exit code when the agent crashes or does not implement ACP', async () => {
  expect((await runScript({ steps: [{ say: 'Half' }, { exit: 7 }] })).result).toEqual({ exitCode: 7, text: '' });
  const { turn, captured } = createTurnFixture(['-p', '"hello"']);
  expect([await runAcp(turn), captured.started]).toEqual([{ exitCode: 1, text: '' }, []]);
});

test('terminates an agent that keeps running after its response', async () => {
  expect((await runScript({ steps: [{ linger: true, say: 'Done.' }] })).result).toMatchObject({
    exitCode: 0,
    text: 'Done.',
  });
});

test('terminates the agent when the turn is aborted', async () => {
  const { turn, captured, stop } = createScriptedTurn({ steps: [{ say: 'Working', hang: true }] });
  const result = runAcp(turn);
  await expect.poll(() => captured.started, pollOptions).toEqual(['fresh']);
  stop.abort();
  expect(await result).toEqual({ exitCode: null, text: '' });
});

const createTotalUpdate = (cumulativeUsage?: object | null) => ({
  sessionUpdate: 'usage_update',
  used: 1,
  size: 9,
  cumulativeUsage,
});
const createCallUpdate = (usage: object) => ({ sessionUpdate: 'token_usage', usage });

test.each([
  [
    'Gemini CLI',
    { usage: { totalTokens: 137, inputTokens: 120, outputTokens: 10, cachedReadTokens: 100, thoughtTokens: 7 } },
    20,
    17,
  ],
  ['older Gemini CLI', { _meta: { quota: { token_count: { input_tokens: 120, output_tokens: 10 } } } }, 120, 10],
  [
    'Claude’s adapter',
    { usage: { totalTokens: 135, inputTokens: 20, outputTokens: 10, cachedReadTokens: 100, cachedWriteTokens: 5 } },
    25,
    10,
  ],
  ['an agent with invalid counts', { usage: { inputTokens: 20, outputTokens: 'many', cachedReadTokens: null } }, 20, 0],
])(
  'reads per-turn tokens without cache reads from the response of %s',
  async (_, response, inputTokens, outputTokens) => {
    expect((await runScript({ response })).result.usage).toEqual({
      inputTokens,
      outputTokens,
      dollars: 0,
      cumulative: [],
    });
  },
);

test.each([
  [
    {
      totalTokens: 135,
      inputTokens: 125,
      outputTokens: 10,
      thoughtTokens: 7,
      cachedReadTokens: 100,
      cachedWriteTokens: 5,
    },
    25,
    10,
  ],
  [{ totalTokens: 135 }, 135, 0],
])('prefers cumulativeUsage %j to the response’s usage', async (total, inputTokens, outputTokens) => {
  const steps = [total, undefined, null].map((value) => ({ update: createTotalUpdate(value) }));
  const { result } = await runScript({ steps, response: { usage: { totalTokens: 1 } } });
  expect(result.usage).toMatchObject({ inputTokens, outputTokens, cumulative: ['tokens'] });
});

test('reports the total at the prompt and around a reset, and ignores replayed history and subagents’ totals', async () => {
  const replay = [
    createTotalUpdate({ totalTokens: 10 }),
    createCallUpdate({ totalTokens: 90 }),
    createTotalUpdate({ totalTokens: 100 }),
  ];
  const steps = [110, 130, 20, 30, 50].map((totalTokens) => ({ update: createTotalUpdate({ totalTokens }) }));
  const subagentStep = { sessionId: 'child', update: createTotalUpdate({ totalTokens: 5 }) };
  const { result } = await runScript(
    { capabilities: { loadSession: true }, replay, steps: [...steps, subagentStep] },
    { nativeId: 'old' },
  );
  expect(result.usage?.readings).toEqual([100, 130, 20, 50].map((inputTokens) => ({ inputTokens, outputTokens: 0 })));
  expect(result.usage?.turnTokens).toBeUndefined();
});

test('requests token_usage updates and sums them over subagents, even if the agent then crashes', async () => {
  const update = createCallUpdate({ totalTokens: 30, inputTokens: 25, outputTokens: 5, cachedReadTokens: 20 });
  const steps = [{ update }, { update, sessionId: 'child' }];
  const expectedTokens = { inputTokens: 10, outputTokens: 10 };
  // The permission request is a round trip, so the updates have arrived before the exit.
  const { result, requests } = await runScript({ steps: [...steps, { ask: createFileCall('a'), exit: 7 }] });
  expect(requests[0].clientCapabilities.session.tokenUsage).toEqual({});
  expect(result).toMatchObject({ exitCode: 7, usage: { ...expectedTokens, cumulative: [] } });
  const withTotal = await runScript({ steps: [...steps, { update: createTotalUpdate({ totalTokens: 500 }) }] });
  expect(withTotal.result.usage).toMatchObject({
    inputTokens: 500,
    cumulative: ['tokens'],
    turnTokens: expectedTokens,
  });
});
