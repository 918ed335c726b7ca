export { agent } from './agent.ts';
export { chief } from './chief.ts';
export { election } from './election.ts';
export { landing } from './landing.ts';
export { launch } from './launch.ts';
export { notifier } from './notifier.ts';
export { report } from './report.ts';
export { upkeep } from './upkeep.ts';
