import { z } from 'zod';
import { statusOfCode } from '../common/errors.ts';
import { version } from '../common/version.ts';
import { wake } from '../domain/fields.ts';
import { operations } from '../domain/operations.ts';

const failure = z.object({ error: z.object({ code: z.enum(Object.keys(statusOfCode)), message: z.string() }) });

function toJsonContent(schema: z.ZodType, io: 'input' | 'output', mediaType = 'application/json'): object {
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, { io });
  return { content: { [mediaType]: { schema: jsonSchema } } };
}

export function openApiDocument(): object {
  const failed = { default: { $ref: '#/components/responses/Failure' } };
  const paths = [...operations].map(([name, { summary, callers, input, output }]) => [
    `/api/v1/${name}`,
    {
      post: {
        operationId: name,
        tags: [name.split('.')[0]],
        summary,
        description: `Tokens that may call it: ${callers.join(', ')}.`,
        requestBody: toJsonContent(input, 'input'),
        responses: { 200: { description: 'The result.', ...toJsonContent(output, 'output') }, ...failed },
      },
    },
  ]);
  const stream = {
    description: 'Events named `wake`, each with this JSON as its data.',
    ...toJsonContent(wake, 'output', 'text/event-stream'),
  };
  const health = {
    200: { description: 'Everything is ready.' },
    503: { description: 'Something is not; the body says what.' },
  };
  return {
    openapi: '3.1.0',
    info: { title: 'Watchbill', version },
    security: [{ token: [] }],
    paths: {
      ...Object.fromEntries(paths),
      '/api/v1/wakes': {
        get: { operationId: 'wakes', summary: 'An agent’s wake stream.', responses: { 200: stream, ...failed } },
      },
      '/api/v1/changes': {
        get: {
          operationId: 'changes',
          summary: 'For the owner: events named `changed`, which say only that something was written.',
          responses: { 200: { description: 'Server-sent events, for 45 s.' }, ...failed },
        },
      },
      '/healthz': { get: { operationId: 'health', summary: 'Readiness.', security: [], responses: health } },
    },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: {
        Failure: {
          description:
            'A failure. After a 4xx nothing was changed. After a 5xx the outcome may be unknown: retry with the same `key`.',
          ...toJsonContent(failure, 'output'),
        },
      },
    },
  };
}
