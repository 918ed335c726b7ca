import type { Environment } from './environment.ts';
import type { Invariant } from './oracle/oracle.ts';
import { type RunResult, runScenario } from './run.ts';
import type { Scenario, Step } from './scenario.ts';

const maxAttempts = 120;

/**
 * Removes ever smaller chunks of steps while `invariant` is still violated. Returns the run of the shortest sequence,
 * or undefined if the violation does not repeat, as can happen when it depends on the order of concurrent calls.
 */
export async function shrinkScenario(
  environment: Environment,
  scenario: Scenario,
  invariant: Invariant,
): Promise<RunResult | undefined> {
  let { steps } = scenario;
  let shortestRun: RunResult | undefined;
  let attemptCount = 0;
  const trySteps = async (candidate: readonly Step[]): Promise<boolean> => {
    attemptCount++;
    const result = await runScenario(environment, { ...scenario, steps: candidate }, invariant);
    if (!result.violations.some((violation) => violation.invariant === invariant)) return false;
    steps = candidate.slice(0, result.stepCount);
    shortestRun = result;
    return true;
  };

  if (!(await trySteps(steps))) return undefined;
  for (let chunkSize = Math.ceil(steps.length / 2); chunkSize >= 1; chunkSize = Math.floor(chunkSize / 2))
    for (let end = steps.length; end > 0 && attemptCount < maxAttempts; end = Math.min(end - chunkSize, steps.length))
      await trySteps([...steps.slice(0, Math.max(0, end - chunkSize)), ...steps.slice(end)]);
  return shortestRun;
}
