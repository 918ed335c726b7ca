import { expect, test } from 'vitest';
import { summarizeEvent, toHookEvent } from '../../src/hook/event.ts';

const convertEvent = (hook_event_name, overrides = {}, harness = 'claude') =>
  toHookEvent(harness, { session_id: 's1', transcript_path: '/t', hook_event_name, ...overrides });
const convertCall = (tool_name, tool_input) =>
  convertEvent('PreToolUse', { tool_name, tool_input, tool_use_id: 'c1' }).call;

test.each([
  ['SessionStart', 'session-start', false],
  ['UserPromptSubmit', 'prompt', true],
  ['PreToolUse', 'call-start', false],
  ['PostToolUse', 'call-end', true],
  ['PostToolUseFailure', 'call-end', true],
  ['PostToolBatch', 'batch-end', false],
  ['PermissionRequest', 'permission', false],
  ['Stop', 'stop', true],
  ['StopFailure', 'stop', false],
  ['Interrupt', 'stop', false],
  ['SessionEnd', 'session-end', false],
])('maps %s to %s with mayInject %s', (name, expected, mayInject) => {
  expect(convertEvent(name)).toEqual({ harness: 'claude', nativeId: 's1', event: expected, mayInject });
});

test('reports a subagent’s calls without injecting mail, and ignores its Stop', () => {
  expect(convertEvent('PostToolUse', { agent_id: 'a', tool_name: 'Read' })).toMatchObject({ mayInject: false });
  expect(convertEvent('Stop', { agent_id: 'a' })).toBeUndefined();
});

test('does not inject mail when stop_hook_active is set', () => {
  expect(convertEvent('Stop', { stop_hook_active: true }).mayInject).toBe(false);
});

test('ignores unknown events and Codex’s title-generation session', () => {
  expect([convertEvent('PreCompact'), convertEvent('constructor'), convertEvent('Stop', { session_id: 7 })]).toEqual(
    Array(3),
  );
  expect(convertEvent('SessionStart', { transcript_path: null }, 'codex')).toBeUndefined();
});

test('reports a batch’s call ids, and marks a failed call', () => {
  const tool_calls = [{ tool_use_id: 'a' }, null, { tool_use_id: 'b' }];
  expect(convertEvent('PostToolBatch', { tool_calls }).callIds).toEqual(['a', 'b']);
  expect(convertEvent('PostToolUseFailure', { tool_name: 'Bash' }).call.failed).toBe(true);
});

test('omits prompts, tool output and file contents', () => {
  const events = [
    convertEvent('UserPromptSubmit', { prompt: 'PRIVATE' }),
    convertEvent('Stop', { last_assistant_message: 'PRIVATE' }),
    convertEvent('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'ls' }, tool_response: 'PRIVATE' }),
  ];
  expect(JSON.stringify(events)).not.toContain('PRIVATE');
  const calls = [
    convertCall('Write', { file_path: '/a.ts', content: 'PRIVATE' }),
    convertCall('Agent', { subagent_type: 'Explore', prompt: 'PRIVATE' }),
    convertCall('Bash', { command: 'cat > a <<E\nPRIVATE\nE' }),
    convertCall('apply_patch', { command: '*** Begin Patch\n*** Add File: a.ts\n+PRIVATE\n*** Update File: b.ts\n' }),
    convertCall('mcp__mail__send', { text: 'PRIVATE' }),
  ];
  expect(calls.map(({ summary }) => summary)).toEqual(['/a.ts', 'Explore', 'cat > a <<E…', 'a.ts b.ts', '']);
});

test.each([
  ['Bash', { timeout: 600_000 }, 600_000],
  ['Bash', { timeout: 600_000, run_in_background: true }, undefined],
  ['Bash', { timeout: -1 }, undefined],
  ['Bash', { timeout_ms: 1e30 }, 86_400_000],
  ['mcp__ci__wait', { timeout: 30 }, undefined],
])('%s with %j is expected to take %s ms', (name, input, expectedMs) => {
  expect(convertCall(name, input).expectedMs).toBe(expectedMs);
});

test.each([
  'curl -H "Authorization: Token hunter2" x',
  'http x Bearer hunter2',
  'PGPASSWORD=hunter2 psql',
  'export AWS_SECRET_ACCESS_KEY="a hunter2"',
  'SECRET_KEY_BASE=hunter2 rails s',
  'curl -d \'{"password": "hunter2"}\'',
  'curl "https://x.test/?a=1&api_key=hunter2"',
  'deploy --api-token hunter2',
  'docker login -u me -p hunter2',
  'mysql -u root -phunter2',
  'curl -u me:hunter2 x',
  'psql postgres://me:p@hunter2@db/x',
  'echo wb_hunter2-hunter2-hunter2',
  `echo ${'hunter2'.repeat(5)}`,
  `${'x '.repeat(70)}ghp_hunter2abcdefghijklmnop`,
])('redacts the secret in %s', (command) => {
  expect(summarizeEvent(command)).toContain('[redacted]');
  expect(summarizeEvent(command)).not.toContain('hunter2');
});

test.each(['npm test -- --reporter=dot', 'mkdir -p src/db/migrations', 'git push -u origin fix-401-on-login'])(
  'does not redact %s',
  (command) => expect(summarizeEvent(command)).toBe(command),
);

test('truncates a summary to 160 characters', () => {
  expect(summarizeEvent('a '.repeat(1e6))).toHaveLength(160);
});
