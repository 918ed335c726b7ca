import { z } from 'zod';
import { operations } from '../src/domain/operations.ts';
import { code, table } from './markdown.ts';

const commonFields = ['project', 'key'];

function fieldsOf(input: z.ZodType): string {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' });
  return Object.keys(properties)
    .filter((name) => required.includes(name) || !commonFields.includes(name))
    .map((name) => code(required.includes(name) ? name : `${name}?`))
    .join(' ');
}

export function operationsPage(): string {
  const rows = [...operations].map(([name, { summary, callers, input }]) => [
    code(name),
    summary,
    callers.join(', '),
    fieldsOf(input),
  ]);
  return `# Operations

<!-- Written by \`npm run docs\` from src/domain/*/operations.ts. -->

Each is \`POST /api/v1/<name>\` in the [API](api.md), and a method of both TypeScript clients. A \`?\` marks an optional
field. All also take \`project\`, and a write takes an idempotency \`key\`. \`GET /openapi.json\` has the types and the results.

${table(['Operation', 'Does', 'Tokens', 'Input'], rows)}
`;
}
