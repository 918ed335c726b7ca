import type { z } from 'zod';
import { getErrorMessage } from '../common/errors.ts';
import { toSingleLine } from '../common/text.ts';
import type { ModelUsage } from '../domain/projects/model-usage.ts';
import type { ModelSettings } from '../settings/settings.ts';
import { createLanguageModel, getReasoningEffort } from './models.ts';

interface Request<Output> {
  readonly instructions: string;
  readonly data: string;
  readonly schema: z.ZodType<Output>;
  readonly outputTokensMax: number;
  readonly signal: AbortSignal;
}

export function loadModel(
  settings: ModelSettings,
): Promise<[typeof import('ai'), Awaited<ReturnType<typeof createLanguageModel>>]> {
  return Promise.all([import('ai'), createLanguageModel(settings)]);
}

export type ModelResult<Output> = { readonly usage: ModelUsage } & (
  | { readonly kind: 'answered'; readonly output: Output }
  /** `cause` completes the phrase "the model's answer". */
  | { readonly kind: 'unusable'; readonly cause: string }
);

/** One call for structured output, never retried. Reasoning tokens count against `outputTokensMax`. */
export async function askModel<Output>(
  settings: ModelSettings,
  { instructions, data, schema, outputTokensMax, signal }: Request<Output>,
): Promise<ModelResult<Output>> {
  const [{ generateText, NoObjectGeneratedError, NoOutputGeneratedError, Output }, model] = await loadModel(settings);
  let usage: ModelUsage = { model: settings.model, inputTokens: 0, outputTokens: 0 };
  let isTruncated = false;
  try {
    const { output } = await generateText({
      model,
      instructions,
      prompt: data,
      output: Output.object({ schema }),
      maxOutputTokens: outputTokensMax,
      reasoning: getReasoningEffort(settings),
      maxRetries: 0,
      abortSignal: signal,
      onStepEnd: ({ finishReason, usage: { inputTokens = 0, outputTokens = 0 } }) => {
        usage = { ...usage, inputTokens, outputTokens };
        isTruncated = finishReason === 'length';
      },
    });
    return { kind: 'answered', output, usage };
  } catch (error) {
    if (NoObjectGeneratedError.isInstance(error) || NoOutputGeneratedError.isInstance(error)) {
      const cause = isTruncated
        ? `was truncated at the limit of ${outputTokensMax} output tokens, reasoning included; choose a model that reasons less`
        : 'could not be read';
      return { kind: 'unusable', cause, usage };
    }
    signal.throwIfAborted();
    // A new error with no cause, since the original holds the prompt and a server may echo the key in it.
    const message = settings.apiKey
      ? getErrorMessage(error).replaceAll(settings.apiKey, '[key]')
      : getErrorMessage(error);
    throw new Error(`The model ${settings.model} failed: ${toSingleLine(message.toWellFormed(), 300)}`);
  }
}
