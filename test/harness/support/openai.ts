import { randomUUID } from 'node:crypto';
import { extractText, type Protocol, toSeconds } from './protocol.ts';
import { type Failure, type PlanWindow, type Step, scriptedUsage } from './script.ts';

const failures: Record<Failure, [status: number, code: string, message: string]> = {
  overloaded: [503, 'server_is_overloaded', 'The server is overloaded.'],
  'rate-limit': [429, 'rate_limit_exceeded', 'Too many requests this minute.'],
  'plan-exhausted': [429, 'usage_limit_reached', 'The plan is used up.'],
  unauthorized: [401, 'invalid_api_key', 'Incorrect API key provided.'],
  billing: [429, 'insufficient_quota', 'You exceeded your current quota.'],
  'old-client': [400, 'invalid_request_error', 'This model requires a newer version of Codex.'],
  'bad-request': [400, 'invalid_request_error', 'The request is not valid.'],
};

export const openai: Protocol = {
  harness: 'codex',
  conversationHeader: 'thread-id',

  read(body) {
    // Only a request for a title asks for structured output.
    if ((body.text as { format?: object } | undefined)?.format) return null;
    const input = (body.input as { type: string; role?: string }[]).filter(({ type }) => type !== 'additional_tools');
    const lastTurn = input.findLastIndex(({ type, role }) => role === 'assistant' || type.endsWith('_call'));
    return { text: extractText([body.instructions, input]), newText: extractText(input.slice(lastTurn + 1)) };
  },

  reply(step) {
    const headers = step.limits
      ? {
          ...buildLimitHeaders('primary', 300, step.limits.short),
          ...buildLimitHeaders('secondary', 10_080, step.limits.weekly),
        }
      : {};
    if (step.kind === 'fail') {
      const [status, code, message] = failures[step.failure];
      const reset = step.failure === 'plan-exhausted' ? { resets_at: toSeconds(step.resetsAtMs) } : {};
      return { headers, status, error: { error: { type: code, code, message, ...reset } } };
    }
    const { inputTokens, cachedTokens, outputTokens } = scriptedUsage;
    const usage = {
      input_tokens: inputTokens + cachedTokens,
      input_tokens_details: { cached_tokens: cachedTokens },
      output_tokens: outputTokens,
      total_tokens: inputTokens + cachedTokens + outputTokens,
    };
    const id = `resp_${randomUUID()}`;
    const events = [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item: buildOutputItem(step) },
      { type: 'response.completed', response: { id, usage } },
    ];
    return { headers, events };
  },
};

function buildOutputItem(step: Exclude<Step, { kind: 'fail' }>): object {
  const id = randomUUID();
  const call = (name: string, args: object): object => ({
    type: 'function_call',
    call_id: `call_${id}`,
    name,
    arguments: JSON.stringify(args),
  });
  switch (step.kind) {
    case 'say':
      return {
        type: 'message',
        id: `msg_${id}`,
        role: 'assistant',
        content: [{ type: 'output_text', text: step.text }],
      };
    case 'shell': {
      // The instructions say that the sandbox blocks these commands, so a model requests escalation.
      const escalation = /\bgit (?:add|commit|push)\b/.test(step.command)
        ? { sandbox_permissions: 'require_escalated', justification: 'It writes to .git.' }
        : {};
      // The maximum time that Codex waits before it returns a running command's output to the model.
      return call('exec_command', { cmd: step.command, yield_time_ms: 30_000, ...escalation });
    }
    case 'write': {
      const lines = step.content.replace(/\n$/, '').split('\n');
      const patch = [
        '*** Begin Patch',
        `*** Add File: ${step.path}`,
        ...lines.map((line) => `+${line}`),
        '*** End Patch',
      ];
      return { type: 'custom_tool_call', call_id: `call_${id}`, name: 'apply_patch', input: patch.join('\n') };
    }
    case 'tool':
      return { ...call(step.name, step.args), namespace: 'mcp__watchbill' };
    case 'native':
      return call(step.name, step.args);
  }
}

function buildLimitHeaders(name: string, minutes: number, window: PlanWindow): Record<string, string> {
  return {
    [`x-codex-${name}-used-percent`]: String(window.usedPercent),
    [`x-codex-${name}-window-minutes`]: String(minutes),
    [`x-codex-${name}-reset-at`]: String(toSeconds(window.resetsAtMs)),
  };
}
