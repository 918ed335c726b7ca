import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { getErrorMessage, WatchbillError } from '../../src/common/errors.ts';

/** Reads a JSON Lines file. Throws at the first line that does not match `schema`. */
export function readRows<Row>(path: string, schema: z.ZodType<Row>): Row[] {
  const rows: Row[] = [];
  for (const [index, line] of readText(path).split('\n').entries()) {
    // `trim` also removes a carriage return and a byte order mark.
    const json = line.trim();
    if (json !== '') rows.push(parseRow(json, schema, `${path}, line ${index + 1}`));
  }
  if (rows.length === 0) throw new WatchbillError('invalid_input', `${path} has no rows. Give one JSON object a line.`);
  return rows;
}

function readText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new WatchbillError('not_found', `Cannot read ${path} (${getErrorMessage(error)}). Give a JSON Lines file.`);
  }
}

function parseRow<Row>(json: string, schema: z.ZodType<Row>, location: string): Row {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw new WatchbillError(
      'invalid_json',
      `${location} is not JSON (${getErrorMessage(error)}). Correct or remove it.`,
    );
  }
  const row = schema.safeParse(value);
  if (row.success) return row.data;
  const issues = row.error.issues.map((issue) => `${issue.path.join('.') || 'row'}: ${issue.message}`).join('; ');
  throw new WatchbillError('invalid_input', `${location} is not a valid row (${issues}). Correct or remove it.`);
}

export function computeRatio(hits: number, total: number): number {
  return total === 0 ? 0 : hits / total;
}
