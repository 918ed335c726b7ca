/** Returns the seeds 1 to `count`, or those in the SEEDS variable, such as `SEEDS=7,8`. */
export function seeds(count: number) {
  return process.env.SEEDS?.split(',').map(Number) ?? Array.from({ length: count }, (_, index) => index + 1);
}
