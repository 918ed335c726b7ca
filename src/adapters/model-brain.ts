import { z } from 'zod';
import { getErrorMessage } from '../common/errors.ts';
import { decisionSchema } from '../domain/chief/decisions.ts';
import type { Brain } from '../domain/chief/prompt.ts';
import type { ModelSettings } from '../settings/settings.ts';
import { askModel } from './ask-model.ts';

const schema = z.object({ decisions: z.array(decisionSchema) });

/** Fifty decisions with a two-sentence note each take 8,000, and the rest is for reasoning. GPT-4o rejects over 16,384. */
const outputTokensMax = 16_000;

export function createModelBrain(settings: ModelSettings): Brain {
  return async ({ instructions, data }, signal) => {
    try {
      const result = await askModel(settings, { instructions, data, schema, outputTokensMax, signal });
      const { usage } = result;
      return result.kind === 'answered'
        ? { kind: 'decided', decisions: result.output.decisions, usage }
        : { kind: 'failed', error: `The model’s answer ${result.cause}.`, usage };
    } catch (error) {
      return signal.aborted
        ? { kind: 'unknown', error: 'The model did not answer in time.' }
        : { kind: 'failed', error: getErrorMessage(error) };
    }
  };
}
