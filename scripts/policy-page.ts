import { policyKeys } from '../src/domain/projects/policy.ts';
import { code, table } from './markdown.ts';

export function policyPage(): string {
  const rows = Object.entries(policyKeys).map(([key, { initial, meaning }]) => [code(key), String(initial), meaning]);
  return `# Policy

<!-- Written by \`npm run docs\` from src/domain/projects/policy.ts. -->

Each project has its own values. A duration's unit ends its name, and it may be a fraction. A change applies to new
deadlines, and to running ones when they are next looked at.

\`\`\`sh
watchbill policy set routing.leaseSeconds 30
watchbill policy reset routing.leaseSeconds
\`\`\`

${table(['Key', 'Default', 'Meaning'], rows)}
`;
}
