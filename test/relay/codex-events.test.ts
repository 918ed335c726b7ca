import { expect, test } from 'vitest';
import { CodexEvents } from '../../src/relay/drivers/codex-events.ts';
import { extractScript } from '../../src/relay/drivers/codex-permissions.ts';
import { createRecordingTurn, loadRecording, recordedStops, resetTimesMs } from './recorded.ts';

async function replayEvents(
  lines: ReturnType<typeof loadRecording>,
  grants?: Parameters<typeof createRecordingTurn>[0],
) {
  const { turn, started, log } = createRecordingTurn(grants);
  const events = new CodexEvents(turn);
  void events.trackThread(lines[0].params.threadId, { model: 'first-model' });
  const answers = await Promise.all(lines.flatMap((line) => events.read(line) ?? []));
  return { ...events.getRecord(), hasSucceeded: events.hasSucceeded, answers, started, log };
}

test('extracts a successful turn’s text, usage and meters, ignoring unknown and subagent events', async () => {
  const lines = loadRecording('codex', 'answer');
  const subagent = loadRecording('codex', 'denials').filter(({ id }) => id === undefined);
  const turn = await replayEvents([...lines, { method: 'novelty', params: {} }, ...subagent]);

  expect(turn).toMatchObject({ text: 'High at noon.', hasSucceeded: true, stop: undefined, model: 'first-model' });
  expect(turn.started).toEqual([lines[0].params.threadId]);
  expect(turn.usage).toEqual({ inputTokens: 100, outputTokens: 10, dollars: 0, cumulative: ['tokens'] });
  expect(turn.meters).toEqual([
    { name: 'primary', usedPercent: 35, resetsAtMs: resetTimesMs.short },
    { name: 'secondary', usedPercent: 82, resetsAtMs: resetTimesMs.weekly },
  ]);
});

test.each(recordedStops)('classifies the recording %s as %s', async (name, kind) => {
  const turn = await replayEvents(loadRecording('codex', name));

  expect(turn).toMatchObject({ text: '', hasSucceeded: false, stop: { kind } });
  expect(turn.stop?.resetsAtMs).toBe(kind === 'plan-exhausted' ? resetTimesMs.short : undefined);
  expect(turn.log).toEqual([turn.stop?.message]);
});

test('reports the level that would permit each denied call', async () => {
  expect((await replayEvents(loadRecording('codex', 'denials'))).denials).toEqual([
    { tool: 'apply_patch(/project/tide.txt)', grant: 'edit' },
    { tool: `Bash(git add -A && git commit -m "The bosun's log")`, grant: 'commit' },
    { tool: 'Bash(git push origin main)', grant: 'push' },
    { tool: 'apply_patch(/outside.txt)', grant: null },
  ]);
});

const loadCommandRequests = () => loadRecording('codex', 'denials').filter(({ params }) => params.command);

test.each([
  [{ allow: 'edit' }, ['decline', 'decline']],
  [{ allow: 'commit' }, ['accept', 'decline']],
  [{ allow: 'push' }, ['accept', 'accept']],
  [{ commands: ['git push origin'] }, ['decline', 'accept']],
] as const)('with %j, a commit and a push are answered %j', async (grants, decisions) => {
  expect((await replayEvents(loadCommandRequests(), grants)).answers).toEqual(
    decisions.map((decision) => ({ decision })),
  );
});

test.each([
  { cwd: '/elsewhere' },
  { kind: 'writeStdin' },
  { command: "/bin/bash -lc 'git push && make'" },
  { command: "/bin/bash -lc 'git push || git push'" },
  { command: "/bin/bash -lc 'git push & git push'" },
  { command: "/project/bin/bash -lc 'git push'" },
])('a push with %j is declined at every level', async (change) => {
  const [, push] = loadCommandRequests();
  Object.assign(push.params, change);

  expect((await replayEvents([push], { allow: 'push' })).answers).toEqual([{ decision: 'decline' }]);
});

test.each([
  ['/bin/zsh -c ls', 'ls'],
  [`/bin/bash -lc "echo 'a' \\"b\\" "'$c'`, `echo 'a' "b" $c`],
  ["/bin/bash -lc 'git push' more", "/bin/bash -lc 'git push' more"],
])('the script of %s is %s', (command, script) => {
  expect(extractScript(command)).toBe(script);
});
