import { expect, test } from 'vitest';
import { ClaudeEvents } from '../../src/relay/drivers/claude-events.ts';
import { ToolGate } from '../../src/relay/drivers/tool-gate.ts';
import { createRecordingTurn, loadRecording, recordedStops, resetTimesMs } from './recorded.ts';

function replayEvents(lines: unknown[]) {
  const { turn, started, log } = createRecordingTurn();
  const events = new ClaudeEvents(turn, new ToolGate(turn), new Set());
  for (const line of lines) events.read(line);
  return { ...events.getRecord(), started, log, isMissing: events.isConversationMissing };
}

test('extracts a successful turn’s text, usage and meters, ignoring unknown and subagent events', () => {
  const lines = loadRecording('claude', 'answer');
  const subagent = { type: 'assistant', parent_tool_use_id: 'toolu_1', message: { model: 'small' } };
  const turn = replayEvents([{ type: 'novelty' }, ...lines, subagent, lines[0], { type: 'result' }]);

  expect(turn).toMatchObject({ text: 'High at noon.', model: 'claude-sonnet-5-6', stop: undefined, log: [] });
  expect(turn.started).toEqual([lines[0].session_id]);
  expect(turn.usage).toEqual({
    inputTokens: 100,
    outputTokens: 10,
    dollars: 0.000304,
    cumulative: ['tokens', 'dollars'],
  });
  expect(turn.meters).toEqual([
    { name: 'seven_day', usedPercent: 82, resetsAtMs: resetTimesMs.weekly },
    { name: 'five_hour', usedPercent: 35, resetsAtMs: resetTimesMs.short },
  ]);
});

test.each(recordedStops)('classifies the recording %s as %s', (name, kind) => {
  const turn = replayEvents(loadRecording('claude', name));

  expect(turn).toMatchObject({ text: '', stop: { kind }, usage: undefined, model: undefined });
  expect(turn.stop?.resetsAtMs).toBe(kind === 'plan-exhausted' ? resetTimesMs.short : undefined);
  expect(turn.log).toEqual([turn.stop?.message]);
});

test('reports an exhausted plan’s meter even if unifiedWindows has an unexpected shape', () => {
  const lines = loadRecording('claude', 'plan-exhausted');
  lines.find(({ type }) => type === 'rate_limit_event').rate_limit_info.unifiedWindows = ['five_hour'];

  expect(replayEvents(lines).meters).toEqual([{ name: 'five_hour', usedPercent: 100, resetsAtMs: resetTimesMs.short }]);
});

test('reports the level that would permit each denied call', () => {
  expect(replayEvents(loadRecording('claude', 'denials')).denials).toEqual([
    { tool: 'Write(/project/tide.txt)', grant: 'edit' },
    { tool: `Bash(git add -A && git commit -m "The bosun's log")`, grant: 'commit' },
    { tool: 'Bash(git push origin main)', grant: 'push' },
    { tool: 'Write(/outside.txt)', grant: null },
  ]);
});

test('detects a missing conversation without reporting a start or a vendor stop', () => {
  expect(replayEvents(loadRecording('claude', 'missing'))).toMatchObject({
    isMissing: true,
    started: [],
    stop: undefined,
  });
});

test('returns no text when the stream ends before the result', () => {
  expect(replayEvents(loadRecording('claude', 'answer').slice(0, -1))).toMatchObject({ text: '', stop: undefined });
});
