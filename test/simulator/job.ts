// A child process of main.ts. It runs its seeds on its own database, and sends a report for each.
import { startEnvironment } from './environment.ts';
import { invariants, type Violation } from './oracle/oracle.ts';
import { runScenario } from './run.ts';
import { generateScenario } from './scenario.ts';
import { shrinkScenario } from './shrink.ts';

export interface JobOptions {
  readonly postgresUrl: string;
  readonly seeds: readonly number[];
  readonly isShrinking: boolean;
  readonly isVerbose: boolean;
  /** If set, violations of other invariants are ignored. */
  readonly invariant: string | undefined;
}

export interface SeedReport {
  readonly seed: number;
  readonly stepCount: number;
  readonly operations: readonly string[];
  readonly violations: readonly Violation[];
  readonly lines: readonly string[];
}

const options = await new Promise<JobOptions>((resolve) => process.once('message', resolve));
await using environment = await startEnvironment(options.postgresUrl);
const shrunkInvariants = new Set<string>();

for (const seed of options.seeds) {
  const scenario = generateScenario(seed);
  const { stepCount, operations, trace, ...result } = await runScenario(environment, scenario);
  const violations = result.violations.filter(({ invariant }) => invariant === (options.invariant ?? invariant));
  const lines = options.isVerbose ? [...trace] : [];
  for (const { invariant, evidence } of violations) {
    lines.push(`seed ${seed} violates ${invariant}: ${evidence}`);
    // Shrinking takes up to 120 runs, so a job does it once for each invariant.
    if (!options.isShrinking || shrunkInvariants.has(invariant)) continue;
    shrunkInvariants.add(invariant);
    const shrunk = await shrinkScenario(environment, scenario, invariant);
    lines.push(`Expected: ${invariants[invariant]}`);
    lines.push(shrunk ? `Shrunk to ${shrunk.stepCount} steps:` : 'It did not repeat. The original trace:');
    lines.push(...(shrunk?.trace ?? trace).map((line) => `  ${line}`));
  }
  const report: SeedReport = { seed, stepCount, operations, violations, lines };
  await new Promise((resolve) => process.send?.(report, resolve));
}
