import rooms from './20270102T1700-rooms.ts';
import work from './20270102T1800-work.ts';
import chief from './20270104T1200-chief.ts';
import topics from './20270104T1300-topics.ts';
import machines from './20270104T1400-machines.ts';
import landings from './20270104T1500-landings.ts';
import report from './20270104T1600-report.ts';
import signIn from './20270104T1700-sign-in.ts';
import bridges from './20270104T1800-bridges.ts';
import retention from './20270104T1900-retention.ts';
import actors from './20270108T1400-actors-breaking.ts';
import itemWorkers from './20270108T1630-item-workers.ts';
import partsAndReviewReasons from './20270108T1700-parts-and-review-reasons.ts';

/** Forward only. End a name in `-breaking` if the previous release cannot run beside it. */
export const migrations: Readonly<Record<string, string>> = {
  '20270102T1700-rooms': rooms,
  '20270102T1800-work': work,
  '20270104T1200-chief': chief,
  '20270104T1300-topics': topics,
  '20270104T1400-machines': machines,
  '20270104T1500-landings': landings,
  '20270104T1600-report': report,
  '20270104T1700-sign-in': signIn,
  '20270104T1800-bridges': bridges,
  '20270104T1900-retention': retention,
  '20270108T1400-actors-breaking': actors,
  '20270108T1630-item-workers': itemWorkers,
  '20270108T1700-parts-and-review-reasons': partsAndReviewReasons,
};
