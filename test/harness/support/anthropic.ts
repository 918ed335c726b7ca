import { randomUUID } from 'node:crypto';
import { extractText, type Protocol, toSeconds } from './protocol.ts';
import { type Failure, type PlanLimits, type Step, scriptedUsage } from './script.ts';

const failures: Record<Failure, [status: number, type: string, message: string]> = {
  overloaded: [529, 'overloaded_error', 'Overloaded'],
  'rate-limit': [429, 'rate_limit_error', 'Too many requests this minute.'],
  'plan-exhausted': [429, 'rate_limit_error', 'The plan is used up.'],
  unauthorized: [401, 'authentication_error', 'invalid x-api-key'],
  billing: [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
  'old-client': [
    400,
    'invalid_request_error',
    'Claude Code 2.1.358 does not support this model; version 9.0.0 or newer is required.',
  ],
  'bad-request': [400, 'invalid_request_error', 'The request is not valid.'],
};

export const anthropic: Protocol = {
  harness: 'claude',
  conversationHeader: 'x-claude-code-session-id',

  read(body) {
    if (!Array.isArray(body.tools) || body.tools.length === 0) return null;
    const messages = body.messages as { role: string }[];
    const lastTurn = messages.findLastIndex(({ role }) => role === 'assistant');
    return { text: extractText([body.system, messages]), newText: extractText(messages.slice(lastTurn + 1)) };
  },

  reply(step, { model }) {
    const headers = step.limits ? buildLimitHeaders(step.limits) : {};
    if (step.kind === 'fail') {
      const [status, type, message] = failures[step.failure];
      return { headers, status, error: { type: 'error', error: { type, message } } };
    }
    const usage = {
      input_tokens: scriptedUsage.inputTokens,
      cache_read_input_tokens: scriptedUsage.cachedTokens,
      output_tokens: scriptedUsage.outputTokens,
    };
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [], usage };
    const [block, delta] = buildContentBlock(step);
    const events = [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: step.kind === 'say' ? 'end_turn' : 'tool_use' }, usage },
      { type: 'message_stop' },
    ];
    return { headers, events };
  },
};

function buildContentBlock(step: Exclude<Step, { kind: 'fail' }>): [block: object, delta: object] {
  const call = (name: string, input: object): [object, object] => [
    { type: 'tool_use', id: `toolu_${randomUUID().replaceAll('-', '')}`, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ];
  switch (step.kind) {
    case 'say':
      return [
        { type: 'text', text: '' },
        { type: 'text_delta', text: step.text },
      ];
    case 'shell':
      return call('Bash', { command: step.command });
    case 'write':
      return call('Write', { file_path: step.path, content: step.content });
    case 'tool':
      return call(`mcp__watchbill__${step.name}`, step.args);
    case 'native':
      return call(step.name, step.args);
  }
}

function buildLimitHeaders({ short, weekly }: PlanLimits): Record<string, string> {
  const [claim, binding] = weekly.usedPercent > short.usedPercent ? ['seven_day', weekly] : ['five_hour', short];
  const values = {
    status: binding.usedPercent >= 100 ? 'rejected' : 'allowed',
    reset: toSeconds(binding.resetsAtMs),
    'representative-claim': claim,
    '5h-utilization': short.usedPercent / 100,
    '5h-reset': toSeconds(short.resetsAtMs),
    '7d-utilization': weekly.usedPercent / 100,
    '7d-reset': toSeconds(weekly.resetsAtMs),
  };
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
}
