import type { LanguageModel } from 'ai';
import type { ModelSettings } from '../settings/settings.ts';

const openAiUrl = 'https://api.openai.com/v1';

/** Imports only `provider`. The key and URL come from `apiKey` and `baseUrl`, never from `process.env`. */
export async function createLanguageModel({ provider, model, apiKey, baseUrl }: ModelSettings): Promise<LanguageModel> {
  switch (provider) {
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      // ANTHROPIC_BASE_URL is written without the version, which this provider expects to be given.
      const root = (baseUrl ?? 'https://api.anthropic.com').replace(/(?:\/v1)?\/?$/, '');
      // An undefined key would make the provider read process.env.
      return createAnthropic({ baseURL: `${root}/v1`, apiKey: apiKey ?? '' })(model);
    }
    case 'openai': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({
        name: 'openai',
        baseURL: baseUrl ?? openAiUrl,
        apiKey,
        // Otherwise the schema is dropped. Ollama and llama.cpp both turn it into a grammar.
        supportsStructuredOutputs: true,
        transformRequestBody: (baseUrl ?? openAiUrl).startsWith(openAiUrl) ? renameTokenLimit : undefined,
      })(model);
    }
  }
}

/** OpenAI's families that reason by default. Their chat and pro variants, and o1-mini, reject a low effort. */
const reasoningModel = /(^|\/)(o1(?!-mini)|o[34]|gpt-oss|gpt-(?!5\.[1-4])[5-9])(?!.*-(chat|pro))/;

/** Returns the lowest reasoning effort that the model is known to accept. */
export function getReasoningEffort({ provider, model }: ModelSettings): 'none' | 'low' | 'provider-default' {
  // This provider maps 'none' to the lowest level of a model that always reasons. 'low' would enable it on the others.
  if (provider === 'anthropic') return 'none';
  // This one sends `reasoning_effort` unchanged, and OpenAI and Ollama answer 400 for a model that cannot reason.
  return reasoningModel.test(model) ? 'low' : 'provider-default';
}

/** OpenAI's reasoning models reject `max_tokens`, while compatible servers accept only that name. */
function renameTokenLimit({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> {
  return { ...body, max_completion_tokens: max_tokens };
}
