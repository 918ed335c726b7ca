import { describe, expect, test } from 'vitest';
import { compareCli, compareMcpTools, compareNames, compareOpenApi } from './compatibility.ts';
import { readJsonFixture } from './directories.ts';

/** Compares a recorded file with a copy that `mutate` has changed. */
function compareMutated(file: string, compare: (released: never, current: never) => string[], mutate) {
  const [released, current] = [0, 1].map(() => readJsonFixture('test/releases/0.1.0', file));
  mutate(current);
  return compare(released, current);
}

describe('compareOpenApi', () => {
  const path = '/api/v1/items.create';
  const getSchema = (body) => body.content['application/json'].schema;
  const compareOperation = (mutate) =>
    compareMutated('openapi.json', compareOpenApi, ({ paths, components }) => {
      const { post } = paths[path];
      const [input, output] = [getSchema(post.requestBody), getSchema(post.responses[200])];
      mutate({ paths, post, input, output, error: getSchema(components.responses.Failure).properties.error });
    });

  test('accepts added operations, optional inputs, enum values and output fields', () => {
    const changes = compareOperation(({ paths, input, output }) => {
      paths['/api/v1/items.copy'] = paths[path];
      input.properties.label = { type: 'string' };
      input.properties.priority.enum.push('critical');
      input.properties.title.maxLength++;
      output.properties.url = { type: 'string' };
      output.required.push('url');
    });
    expect(changes).toEqual([]);
  });

  test.each([
    [`${path}: removed`, ({ paths }) => delete paths[path]],
    [
      'callers agent: removed',
      ({ post }) => Object.assign(post, { description: post.description.replace('agent', 'x') }),
    ],
    ['input.body: removed', ({ input }) => delete input.properties.body],
    ['input.body: newly required', ({ input }) => input.required.push('body')],
    ['input.priority: value urgent removed', ({ input }) => input.properties.priority.enum.pop()],
    ['input.title: stricter maxLength', ({ input }) => input.properties.title.maxLength--],
    ['input.title: type string removed', ({ input }) => Object.assign(input.properties.title, { type: 'number' })],
    [
      'input.documents[]: stricter enum',
      ({ input }) => Object.assign(input.properties.documents.items, { enum: ['a'] }),
    ],
    ['200.ref: removed', ({ output }) => delete output.properties.ref],
    ['200.ref: now optional', ({ output }) => output.required.shift()],
    ['200.ref: type null added', ({ output }) => Object.assign(output.properties.ref, { type: ['string', 'null'] })],
    ['200.resembles.title: removed', ({ output }) => delete output.properties.resembles.anyOf[0].properties.title],
  ])('reports "%s"', (expected, mutate) => {
    expect(compareOperation(mutate)).toEqual([expect.stringContaining(expected)]);
  });

  test('reports a changed default', () => {
    const changes = compareMutated('openapi.json', compareOpenApi, ({ paths }) => {
      getSchema(paths['/api/v1/items.list'].post.requestBody).properties.limit.default++;
    });
    expect(changes).toEqual(['/api/v1/items.list post input.limit: default changed']);
  });

  test('reports a removed error code behind a $ref', () => {
    const changes = compareOperation(({ error: { properties } }) => {
      properties.code.enum = properties.code.enum.filter((code) => code !== 'stale_fence');
    });
    expect(changes).toContain(`${path} post default.error.code: value stale_fence removed`);
  });
});

test.each([
  [[], ({ agent }) => Object.assign(agent, { items_copy: { type: 'object' } })],
  [['launchedTurn items_get: removed'], ({ launchedTurn }) => delete launchedTurn.items_get],
  [['agent items_create.body: newly required'], ({ agent }) => agent.items_create.required.push('body')],
])('compareMcpTools returns %j', (expected, mutate) => {
  expect(compareMutated('mcp-tools.json', compareMcpTools, mutate)).toEqual(expected);
});

test.each([
  [[], ({ options }) => Object.assign(options, { '--quiet': { value: 'none', mandatory: false } })],
  [['watchbill why: removed'], (_, commands) => delete commands['watchbill why']],
  [['watchbill say --wait: removed'], ({ options }) => delete options['--wait']],
  [['watchbill say --as: newly required'], ({ options }) => Object.assign(options['--as'], { mandatory: true })],
  [
    ['watchbill say --as: value changed from required to none'],
    ({ options }) => Object.assign(options['--as'], { value: 'none' }),
  ],
  [['watchbill say argument 1: removed'], (command) => command.arguments.pop()],
  [
    ['watchbill say argument 2: newly required'],
    (command) => command.arguments.push({ required: true, variadic: true }),
  ],
])('compareCli returns %j', (expected, mutate) => {
  expect(compareMutated('cli.json', compareCli, (commands) => mutate(commands['watchbill say'], commands))).toEqual(
    expected,
  );
});

test('compareNames reports a removed export and accepts an added one', () => {
  const changes = compareMutated('exports.json', compareNames, (names) =>
    names['./worker values'].splice(0, 1, 'runWorker'),
  );
  expect(changes).toEqual(['./worker values startWorker: removed']);
});
