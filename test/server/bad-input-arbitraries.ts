import * as fc from 'fast-check';
import { z } from 'zod';
import { policyKeys } from '../../src/domain/projects/policy.ts';
import type { Operation } from '../../src/runtime/operation.ts';

type Schema = z.core.JSONSchema.JSONSchema;
type Fields = Record<string, unknown>;

/** Existing values in the test world, keyed by the request field that refers to them. */
export type Known = Map<string, unknown[]>;

export function knownIn(value: unknown, field = '', known: Known = new Map()): Known {
  if (typeof value !== 'object' || value === null) return known.set(field, [...(known.get(field) ?? []), value]);
  for (const [key, part] of Object.entries(value)) knownIn(part, Array.isArray(value) ? field : key, known);
  return known;
}

const oddTexts = [
  ...['', ' ', '\n', '0', '-1', '999999999', 'WB-0', 'WB-999999999', 'ses_', 'owner', 'steering', '@all', 'PASS'],
  ...['constructor', '__proto__', 'toString', "'; drop table x; --", '%_\\', '{a,"b', '$1 $&', '(.*[', '../..'],
  ...[
    '\u001b[2J',
    '\u202eabc',
    '\u200b',
    '\u0301',
    '\ufeff',
    'İß',
    '👩‍👩‍👧',
    '00:00-00:00',
    '22:00-07:00',
    'Asia/Kathmandu',
  ],
];
const oddNumbers = [0, 1, -1, 0.5, 5e-324, 1e-9, 2 ** 15, 2 ** 31 - 1, 2 ** 31, 2 ** 53 - 1, 1e15, Number.MAX_VALUE];

function strings({ maxLength = 65_536, format }: Schema): fc.Arbitrary<string> {
  if (format === 'date-time') return fc.constantFrom('0000-01-01T00:00:00Z', '9999-12-31T23:59:59.999999999Z');
  const filled = (unit: string) =>
    unit.repeat(maxLength / (maxLength > 20_000 ? Buffer.byteLength(unit) : unit.length));
  // These code points expand under NFKC and compress poorly in random order, which maximizes index key size.
  const growing = fc.integer({ min: 0x3300, max: 0x3357 }).map((point) => String.fromCodePoint(point));
  const length = Math.min(maxLength, 600);
  return fc.oneof(
    fc.constantFrom(...oddTexts),
    fc.constantFrom('x', 'a ', '@a', '界', '😀', 'x😀', '\ufdfa', '"', '\n.', '?').map(filled),
    fc.string({ unit: 'grapheme', maxLength: 20 }),
    fc.string({ unit: fc.oneof(growing, fc.constantFrom('\ufdfa', '\ufdfb')), minLength: length, maxLength: length }),
  );
}

/** Generates values that satisfy `schema`, biased towards boundary values. */
function valid(schema: Schema, field: string, known: Known): fc.Arbitrary<unknown> {
  const of = (part: unknown, name = field) => valid(part as Schema, name, known);
  const orKnown = (made: fc.Arbitrary<unknown>, type: string) => {
    const [fitting, any] = [known.get(field) ?? [], [...known.values()].flat()].map((values) =>
      values.filter((value) => typeof value === type),
    );
    return fc.oneof(made, made, fc.constantFrom(...(fitting.length > 0 ? fitting : any)), fc.constantFrom(...any));
  };
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map((part) => of(part)));
  if (Array.isArray(schema.type)) return fc.oneof(...schema.type.map((type) => of({ ...schema, type })));
  switch (schema.type) {
    case 'string':
      return orKnown(strings(schema), 'string');
    case 'integer':
    case 'number': {
      const { minimum = -Number.MAX_VALUE, maximum = Number.MAX_VALUE } = schema;
      const edges = [minimum, maximum, ...oddNumbers].filter((one) => one >= minimum && one <= maximum);
      return orKnown(fc.constantFrom(...edges.filter((one) => schema.type === 'number' || one % 1 === 0)), 'number');
    }
    case 'boolean':
      return fc.boolean();
    case 'null':
      return fc.constant(null);
    case 'array': {
      const few = fc.array(of(schema.items), { minLength: schema.minItems ?? 0, maxLength: 3 });
      const full = of(schema.items).map((one) =>
        Array(Math.min(schema.maxItems ?? 10_000, Math.ceil(2 ** 19 / JSON.stringify(one).length))).fill(one),
      );
      return fc.oneof({ arbitrary: few, weight: 7 }, full);
    }
    case 'object': {
      if (!schema.properties) {
        const keys = fc.constantFrom(...Object.keys(policyKeys), 'constructor');
        return fc.dictionary(keys, fc.constantFrom(...oddNumbers, null, 'none', 'auto'), { maxKeys: 2 });
      }
      const parts = Object.entries(schema.properties).map(([name, part]) => [name, of(part, name)]);
      return fc.record(Object.fromEntries(parts), { requiredKeys: schema.required ?? [] });
    }
    default:
      throw new Error(`No values are made for ${JSON.stringify(schema)}, in "${field}".`);
  }
}

/** Invalid values as JSON text, since JSON.stringify cannot produce some of them. */
const junk = [
  ...['null', 'true', '[]', '{}', '[null]', '[[]]', '""', '"7"', '7', '-1', '-0', '1.5', '1e999', '-1e999', '1e-999'],
  ...['9007199254740993', '"a\\u0000b"', '"\\ud800"', '"\\udc00x"', '{"\\u0000":1}', '{"\\ud800":1}', '{"length":1e9}'],
  ...['{"__proto__":{"polluted":1}}', '{"constructor":{"prototype":{"polluted":1}}}', '{"toString":null}', '{', '01'],
  ...[31, 33, 50_000].flatMap((depth) => [
    '['.repeat(depth) + ']'.repeat(depth),
    `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`,
  ]),
  ...[129, 65_537, 900_000].map((length) => `"${'x'.repeat(length)}"`),
  ...[1_001, 10_001, 200_000].map((length) => JSON.stringify(Array(length).fill('a'))),
];
const junkMark = 'junk goes here';

/** Returns a copy of `value` with `replacement` at the path given by the key indexes in `steps`. */
function replaced(value: unknown, [step, ...steps]: number[], replacement: unknown): unknown {
  if (step === undefined || typeof value !== 'object' || value === null) return replacement;
  const keys = Object.keys(value);
  const key = keys[step % keys.length] ?? 'unknown';
  return Object.assign(structuredClone(value), { [key]: replaced((value as Fields)[key], steps, replacement) });
}

/**
 * Generates request bodies: `working` with some fields set to other valid values. In a third of them, one value is
 * then corrupted or omitted. URL fields are set last, always to `receiverUrl`, so that requests stay on loopback.
 */
export function bodiesFor(operation: Operation, working: Fields, known: Known, receiverUrl: string) {
  const { properties = {} } = z.toJSONSchema(operation.input, { io: 'input' });
  const fields = Object.entries(properties);
  const outward = fields
    .filter(([field, part]) => field === 'pullRequest' || JSON.stringify(part).includes('"format":"uri"'))
    .map(([field]) => field);
  const aim = (input: Fields, path: string) => {
    // Only `webhook` may be absent. Any other URL field would default to a real service's host.
    const needed = outward.filter((field) => field !== 'webhook' || (input[field] ?? null) !== null);
    return { ...input, ...Object.fromEntries(needed.map((field) => [field, `${receiverUrl}/${path}`])) };
  };
  const change = fc.oneof(
    ...fields.map(([field, part]) => ({
      arbitrary: valid(part as Schema, field, known).map((value) => ({ [field]: value })),
      weight: field === 'project' || field === 'key' ? 1 : 4,
    })),
  );
  const spoiling = fc.record({
    steps: fc.array(fc.nat(99), { minLength: 1, maxLength: 3 }),
    json: fc.constantFrom(undefined, ...junk),
  });
  return fc
    .record({
      changes: fc.array(change, { minLength: 1, maxLength: 2 }),
      spoil: fc.oneof(fc.constant(undefined), fc.constant(undefined), spoiling),
      path: fc.constantFrom('acme/shop/pull/1', 'topic', '', '%', '?a=%00#b', '界'.repeat(600)),
    })
    .map(({ changes, spoil, path }) => {
      const changed = Object.assign({}, working, ...changes);
      const input = spoil ? replaced(changed, spoil.steps, spoil.json && junkMark) : changed;
      return JSON.stringify(aim(input, path)).replace(`"${junkMark}"`, () => spoil?.json ?? '');
    });
}
