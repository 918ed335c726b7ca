import type { Harness, ModelRequest, Step } from './script.ts';

export type Reply = { readonly headers: Record<string, string> } & (
  | { readonly events: readonly { readonly type: string; readonly [field: string]: unknown }[] }
  | { readonly status: number; readonly error: object }
);

/** One vendor's streaming API. */
export interface Protocol {
  readonly harness: Harness;
  readonly conversationHeader: string;
  /** Null for a side request, such as one for a title. */
  read(body: ModelRequest['body']): Pick<ModelRequest, 'text' | 'newText'> | null;
  reply(step: Step, body: ModelRequest['body']): Reply;
}

const structuralFields = new Set(['type', 'role', 'id', 'call_id', 'tool_use_id', 'cache_control', 'status']);

/** The strings in a message, unescaped, a line for each. */
export function extractText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null) return '';
  return Object.entries(value)
    .map(([field, inner]) => (structuralFields.has(field) ? '' : extractText(inner)))
    .filter(Boolean)
    .join('\n');
}

export const toSeconds = (ms: number): number => Math.floor(ms / 1000);
