/**
 * `failed` is returned to the agent. `held` (a failure that the agent cannot fix) and `stranded` (unlanded work found
 * during cleanup) are reported to the owner.
 */
export const landingResults = ['landed', 'failed', 'held', 'tidied', 'stranded'] as const;

export interface LandingResult {
  result: (typeof landingResults)[number];
  why: string;
  output: string;
  commit: string | null;
}
