import { describe } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { defineSandboxTests } from '../support/sandbox-scenarios.ts';
import { harnesses } from './support/index.ts';

const startFleet = useFleet();

describe.each(harnesses)('a sandboxed %s agent', (harness) => defineSandboxTests(harness, startFleet));
