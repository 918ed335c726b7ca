import { useFleet } from '../../support/fleet.ts';

/** Like useFleet, but restarts notice ids at 1 in each test. */
export function useNumberedFleet() {
  const start = useFleet();
  return async () => {
    const fleet = await start();
    await fleet.sql('alter table watchbill.notices alter id restart');
    return fleet;
  };
}
