import { z } from 'zod';
import type { TokenCounts, Usage } from '../../protocol/turn.ts';
import type { UsageProgress } from './driver.ts';

const count = z
  .number()
  .nullish()
  .transform((value) => value ?? 0);
const apiUsage = z.object({ input_tokens: count, cache_creation_input_tokens: count, output_tokens: count });
const message = z.object({
  id: z.string(),
  model: z.string(),
  usage: apiUsage,
  content: z.array(z.object({ type: z.string() })),
});
const parentId = z.string().nullish();
const usageEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant'), parent_tool_use_id: parentId, message }),
  z.object({
    type: z.literal('stream_event'),
    parent_tool_use_id: parentId,
    event: z.discriminatedUnion('type', [
      z.object({ type: z.literal('message_start'), message }),
      z.object({ type: z.literal('message_delta'), usage: apiUsage }),
    ]),
  }),
]);

/** Sums the usage of one run's responses. An `assistant` event has the counts from its response's start. */
export class ClaudeUsage {
  readonly #countsByResponse = new Map<string, TokenCounts>();
  #latest: Omit<UsageProgress, 'usage'> | undefined;
  /** The main conversation's response that is streaming. */
  #streamingId = '';
  /** The conversation's total. */
  #dollars: number | undefined;

  /** Returns whether `line` was about a response, and whether it ended one. */
  read(line: unknown): 'none' | 'partial' | 'complete' {
    const event = usageEvent.safeParse(line).data;
    const source = event?.type === 'stream_event' ? event.event : event;
    if (!event || !source) return 'none';
    if (source.type === 'message_delta') {
      if (!event.parent_tool_use_id) this.#addCounts(this.#streamingId, source.usage);
      return 'complete';
    }
    const { id, model, usage, content } = source.message;
    if (model === '<synthetic>') return 'none';
    if (!event.parent_tool_use_id) this.#streamingId = id;
    this.#addCounts(id, usage);
    const callsTool =
      content.some(({ type }) => type === 'tool_use') || (this.#latest?.responseId === id && !this.#latest.mayBeFinal);
    this.#latest = { responseId: id, model, mayBeFinal: !callsTool && !event.parent_tool_use_id };
    return event.parent_tool_use_id ? 'complete' : 'partial';
  }

  setDollars(dollars: number): void {
    this.#dollars = dollars;
  }

  getTokens(): TokenCounts {
    const counts = [...this.#countsByResponse.values()];
    return {
      inputTokens: counts.reduce((sum, { inputTokens }) => sum + inputTokens, 0),
      outputTokens: counts.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
    };
  }

  getProgress(): UsageProgress | undefined {
    const usage: Usage = {
      ...this.getTokens(),
      dollars: this.#dollars ?? 0,
      cumulative: this.#dollars === undefined ? [] : ['dollars'],
    };
    return this.#latest && { ...this.#latest, usage };
  }

  #addCounts(id: string, usage: z.infer<typeof apiUsage>): void {
    const previous = this.#countsByResponse.get(id);
    this.#countsByResponse.set(id, {
      inputTokens: Math.max(previous?.inputTokens ?? 0, usage.input_tokens + usage.cache_creation_input_tokens),
      outputTokens: Math.max(previous?.outputTokens ?? 0, usage.output_tokens),
    });
  }
}
