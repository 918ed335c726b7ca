import { startWorld } from '../../support/finding-fixtures.ts';
import { useFleet } from '../../support/fleet.ts';

/** Starts a world with the chief off, so that findings persist, and adds report accessors. */
export function useReport() {
  const startFleet = useFleet();
  return async (policy = {}) => {
    const world = await startWorld(startFleet, policy);
    const { owner, advanceClock } = world.fleet;
    await owner.chief.set({ brain: 'off' });
    const findings = async (kind?: string) =>
      (await owner.report.get()).findings.filter((finding) => finding.kind === (kind ?? finding.kind));
    return {
      ...world,
      findings,
      text: async (input = {}) => (await owner.report.get(input)).text,
      /** Advances the clock by `ms` and returns the finding kinds, prefixed with `!` if actionable. */
      async foundAfter(ms: number) {
        await advanceClock(ms);
        return (await findings()).map(({ kind, actionable }) => `${actionable ? '! ' : ''}${kind}`);
      },
    };
  };
}

export function sectionOf(text: string, heading: string) {
  return text
    .split('\n\n')
    .find((section) => section.startsWith(heading))
    ?.replace(/.*\n/, '');
}
