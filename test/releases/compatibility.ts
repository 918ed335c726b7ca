// Each function compares a released interface with the current one, and returns a line per breaking change.
import { isDeepStrictEqual } from 'node:util';

export interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  enum?: unknown[];
  [keyword: string]: unknown;
}

export type CliCommands = Record<
  string,
  {
    arguments: { required: boolean; variadic: boolean }[];
    options: Record<string, { value: string; mandatory: boolean }>;
  }
>;

type Direction = 'input' | 'output';
type Content = { content?: Record<string, { schema: Schema }> };
type Operation = { description?: string; requestBody?: Content; responses: Record<string, Content> };
type OpenApiDocument = { paths: Record<string, Record<string, Operation>> };

const lowerBounds = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'];
const upperBounds = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'];

/** Reports the keys of `released` that `current` lacks, and calls `compare` for the others. */
function compareEntries<Value>(
  released: Record<string, Value> | undefined,
  current: Record<string, Value> | undefined,
  prefix: string,
  compare: (released: Value, current: Value, path: string) => string[],
): string[] {
  return Object.entries(released ?? {}).flatMap(([key, value]) =>
    current && Object.hasOwn(current, key) ? compare(value, current[key], prefix + key) : [`${prefix}${key}: removed`],
  );
}

/** Flattens unions, so that each returned schema has at most one type. */
function listVariants({ anyOf, oneOf, ...schema }: Schema): Schema[] {
  const variants = anyOf ?? oneOf ?? (Array.isArray(schema.type) ? schema.type.map((type) => ({ type })) : undefined);
  return variants ? variants.flatMap((variant) => listVariants({ ...schema, ...variant })) : [schema];
}

const includesType = (wider: Schema, narrower: Schema) =>
  wider.type === undefined || wider.type === narrower.type || (wider.type === 'number' && narrower.type === 'integer');

const getEnumValues = (schema: Schema) => ('const' in schema ? [schema.const] : schema.enum);

function compareInputConstraints(released: Schema, current: Schema, path: string): string[] {
  const getBound = (schema: Schema, keyword: string, fallback: number) => Number(schema[keyword] ?? fallback);
  const keywords = [
    ...lowerBounds.filter((keyword) => getBound(current, keyword, -Infinity) > getBound(released, keyword, -Infinity)),
    ...upperBounds.filter((keyword) => getBound(current, keyword, Infinity) < getBound(released, keyword, Infinity)),
    // Whether one pattern includes another is not checked, so only a new pattern counts.
    ...['pattern', 'format'].filter((keyword) => keyword in current && !(keyword in released)),
    ...(getEnumValues(current) && !getEnumValues(released) ? ['enum'] : []),
  ];
  const changes = keywords.map((keyword) => `${path}: stricter ${keyword}`);
  if ('default' in released && !isDeepStrictEqual(released.default, current.default))
    changes.push(`${path}: default changed`);
  for (const name of current.required ?? [])
    if (!released.required?.includes(name)) changes.push(`${path}.${name}: newly required`);
  return changes;
}

function compareVariants(released: Schema, current: Schema, direction: Direction, path: string): string[] {
  const compareChildren = (a: Schema, b: Schema, childPath: string) => compareSchemas(a, b, direction, childPath);
  const changes = compareEntries(released.properties, current.properties, `${path}.`, compareChildren);
  for (const keyword of ['items', 'additionalProperties'] as const) {
    const [a, b] = [released[keyword], current[keyword]];
    if (typeof a === 'object') changes.push(...compareChildren(a, typeof b === 'object' ? b : {}, `${path}[]`));
  }
  for (const value of getEnumValues(released) ?? [])
    if (getEnumValues(current)?.includes(value) === false) changes.push(`${path}: value ${value} removed`);
  if (direction === 'input') return [...changes, ...compareInputConstraints(released, current, path)];
  for (const name of released.required ?? [])
    if (current.properties?.[name] && !current.required?.includes(name)) changes.push(`${path}.${name}: now optional`);
  return changes;
}

/** An input must accept every released value. An output must keep its fields and values, and gain no type. */
export function compareSchemas(released: Schema, current: Schema, direction: Direction, path: string): string[] {
  const [releasedVariants, currentVariants] = [listVariants(released), listVariants(current)];
  const isMatch = (a: Schema, b: Schema) => (direction === 'input' ? includesType(b, a) : includesType(a, b));
  const changes = releasedVariants.flatMap((variant) => {
    const matches = currentVariants.filter((candidate) => isMatch(variant, candidate));
    // An output that is no longer null breaks no reader.
    if (matches.length === 0 && direction === 'output' && variant.type === 'null') return [];
    const results = matches.map((candidate) => compareVariants(variant, candidate, direction, path));
    return results.toSorted((a, b) => a.length - b.length)[0] ?? [`${path}: type ${variant.type} removed`];
  });
  if (direction === 'output')
    for (const variant of currentVariants)
      if (!releasedVariants.some((candidate) => isMatch(candidate, variant)))
        changes.push(`${path}: type ${variant.type} added`);
  return changes;
}

function inlineReferences(document: OpenApiDocument): OpenApiDocument {
  const resolvePointer = (pointer: string) =>
    pointer
      .split('/')
      .slice(1)
      .reduce((node, key) => node[key], document);
  return JSON.parse(JSON.stringify(document, (_, value) => (value?.$ref ? resolvePointer(value.$ref) : value)));
}

function compareOperations(released: Operation, current: Operation, path: string): string[] {
  const compareContent = (a: Content | undefined, b: Content | undefined, direction: Direction, name: string) =>
    compareEntries(a?.content, b?.content, `${name} `, (x, y) => compareSchemas(x.schema, y.schema, direction, name));
  const listCallers = ({ description = '' }: Operation) =>
    /Tokens that may call it: ([^.]*)/.exec(description)?.[1].split(', ') ?? [];
  return [
    ...compareNames({ callers: listCallers(released) }, { callers: listCallers(current) }).map(
      (line) => `${path} ${line}`,
    ),
    ...compareContent(released.requestBody, current.requestBody, 'input', `${path} input`),
    ...compareEntries(released.responses, current.responses, `${path} `, (a, b, name) =>
      compareContent(a, b, 'output', name),
    ),
  ];
}

export function compareOpenApi(released: OpenApiDocument, current: OpenApiDocument): string[] {
  return compareEntries(inlineReferences(released).paths, inlineReferences(current).paths, '', (a, b, path) =>
    compareEntries(a, b, `${path} `, compareOperations),
  );
}

/** Both arguments hold input schemas by kind of token and tool name. */
export function compareMcpTools(released: Record<string, Record<string, Schema>>, current: typeof released): string[] {
  return compareEntries(released, current, '', (a, b, tokenKind) =>
    compareEntries(a, b, `${tokenKind} `, (x, y, path) => compareSchemas(x, y, 'input', path)),
  );
}

export function compareCli(released: CliCommands, current: CliCommands): string[] {
  return compareEntries(released, current, '', (a, b, path) => {
    const changes = compareEntries(a.options, b.options, `${path} `, (x, y, name) =>
      x.value === y.value || y.value === 'optional' ? [] : [`${name}: value changed from ${x.value} to ${y.value}`],
    );
    for (const [flag, { mandatory }] of Object.entries(b.options))
      if (mandatory && !a.options[flag]?.mandatory) changes.push(`${path} ${flag}: newly required`);
    for (const [index, { variadic }] of a.arguments.entries())
      if (!b.arguments.at(-1)?.variadic && (variadic || !b.arguments[index]))
        changes.push(`${path} argument ${index}: removed`);
    for (const [index, { required }] of b.arguments.entries())
      if (required && !a.arguments[index]?.required) changes.push(`${path} argument ${index}: newly required`);
    return changes;
  });
}

export function compareNames(released: Record<string, string[]>, current: typeof released): string[] {
  return compareEntries(released, current, '', (a, b, path) =>
    a.filter((name) => !b.includes(name)).map((name) => `${path} ${name}: removed`),
  );
}
