import { describe } from 'vitest';
import { useFleet } from '../../support/fleet.ts';
import { defineSandboxTests } from '../../support/sandbox-scenarios.ts';

const startFleet = useFleet();

describe.each(['exec', 'acp'] as const)('a sandboxed %s agent', (harness) => defineSandboxTests(harness, startFleet));
