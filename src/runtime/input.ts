import type { z } from 'zod';
import { WatchbillError } from '../common/errors.ts';
import { toSingleLine } from '../common/text.ts';

const depthMax = 32;
const itemsMax = 10_000;

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  refuseUnstorable(input, []);
  const parsed = schema.safeParse(input, { error: describeIssue });
  if (parsed.success) return parsed.data;

  const { issues } = parsed.error;
  const causes = issues
    .slice(0, 5)
    .map(({ path, message }) => `${formatIssuePath(path)} ${toSingleLine(message, 300)}`);
  const tooLarge = issues.some((issue) => issue.code === 'custom' && issue.params?.tooLarge);
  throw new WatchbillError(tooLarge ? 'too_large' : 'invalid_input', `${causes.join('; ')}.`);
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is required' : `must be of type ${issue.expected}`;
    case 'unrecognized_keys':
      return `has the unknown field "${issue.keys[0]}"; /openapi.json lists the fields`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${getSizeUnit(issue.origin)}`;
    case 'too_small':
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${getSizeUnit(issue.origin)}`;
    default:
      return undefined;
  }
}

function getSizeUnit(origin: string): string {
  return { string: ' characters', array: ' entries' }[origin] ?? '';
}

function formatIssuePath(path: readonly PropertyKey[]): string {
  return path.length === 0 ? 'The request' : `"${toSingleLine(path.join('.'), 80)}"`;
}

/** A check for every schema: PostgreSQL stores neither NUL nor an unpaired surrogate. */
function refuseUnstorable(value: unknown, path: readonly string[]): void {
  const refuse = (cause: string): never => {
    throw new WatchbillError('invalid_input', `${formatIssuePath(path)} ${cause}.`);
  };
  if (typeof value === 'string') {
    if (value.includes('\0')) refuse('holds a NUL character; remove it');
    if (!value.isWellFormed()) refuse('holds half of a surrogate pair; cut text between characters, not inside one');
  } else if (typeof value === 'object' && value !== null) {
    if (path.length === depthMax) refuse(`is nested deeper than ${depthMax} levels`);
    const entries = Object.entries(value);
    if (entries.length > itemsMax) refuse(`has more than ${itemsMax} entries`);
    for (const [key, item] of entries) refuseUnstorable(item, [...path, key]);
  }
}
