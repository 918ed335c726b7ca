import { cliPage } from './cli-page.ts';
import { operationsPage } from './operations-page.ts';
import { policyPage } from './policy-page.ts';
import { renderStatesPage } from './states-page.ts';

/** The pages that are written from the source, by their path in the repository. */
export const referencePages: Readonly<Record<string, () => string | Promise<string>>> = {
  'docs/cli.md': cliPage,
  'docs/operations.md': operationsPage,
  'docs/policy.md': policyPage,
  'docs/states.md': renderStatesPage,
};
