import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { textBytesMax } from '../../src/domain/fields.ts';
import { runAcp } from '../../src/relay/drivers/acp.ts';
import { ClaudeEvents } from '../../src/relay/drivers/claude-events.ts';
import { CodexEvents } from '../../src/relay/drivers/codex-events.ts';
import { runExec } from '../../src/relay/drivers/exec.ts';
import { ToolGate } from '../../src/relay/drivers/tool-gate.ts';
import { createRecordingTurn, loadRecording } from './recorded.ts';
import { createTurnFixture } from './turn-fixture.ts';

function loadAnswerEvents(harness: 'claude' | 'codex', reply: string) {
  return JSON.parse(JSON.stringify(loadRecording(harness, 'answer')).replaceAll('High at noon.', reply));
}

const replyReaders: Record<string, (reply: string) => Promise<string> | string> = {
  async acp(reply) {
    const steps = reply.match(/.{1,9000}/g).map((say) => ({ say }));
    return (await runAcp(createTurnFixture([resolve('test/relay/acp-agent.js'), JSON.stringify({ steps })]).turn)).text;
  },
  exec: async (reply) => (await runExec(createTurnFixture(['-p', 'process.argv[1]', reply]).turn)).text,
  claude(reply) {
    const { turn } = createRecordingTurn();
    const events = new ClaudeEvents(turn, new ToolGate(turn), new Set());
    for (const event of loadAnswerEvents('claude', reply)) events.read(event);
    return events.getRecord().text;
  },
  codex(reply) {
    const events = new CodexEvents(createRecordingTurn().turn);
    const lines = loadAnswerEvents('codex', reply);
    void events.trackThread(lines[0].params.threadId, {});
    for (const line of lines) void events.read(line);
    return events.getRecord().text;
  },
};

describe.each(Object.entries(replyReaders))('the %s driver', (_name, readReply) => {
  test.each([20_000, textBytesMax])('returns a reply of %i characters whole', async (length) => {
    expect((await readReply('x'.repeat(length))).length).toBe(length);
  });

  test('marks a reply that it truncates', async () => {
    const reply = await readReply('x'.repeat(100_000));
    expect([reply.lastIndexOf('x') + 1, reply.slice(80_000)]).toEqual([80_000, '\n[cut at 80,000 characters]']);
  });
});
