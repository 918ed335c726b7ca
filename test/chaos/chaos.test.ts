import { expect, test } from 'vitest';
import { Random } from '../../bench/harness/random.ts';
import { findViolations, summarizeRun } from './checker.ts';
import { startCluster } from './cluster.ts';
import { drainCluster } from './drain.ts';
import { injectFaults } from './faults.ts';
import { startTraffic } from './traffic.ts';

const seed = Number(process.env.SEED ?? 1);
/** By default, one of each kind. */
const faultCount = Number(process.env.FAULTS ?? 20);

test(`a fleet violates no guarantee during ${faultCount} faults (SEED=${seed})`, {
  timeout: 600_000 + faultCount * 15_000,
}, async ({ signal }) => {
  const cluster = await startCluster(2);
  const traffic = await startTraffic(cluster, seed);
  const faults = await injectFaults(cluster, new Random(seed, 'faults'), faultCount, signal);
  console.table(faults);
  const recoveredAtMs = performance.now();
  const snapshot = await drainCluster(cluster, traffic);
  const { ledger } = traffic;
  console.table({
    ...summarizeRun(ledger, snapshot),
    'seconds to drain': Math.round((performance.now() - recoveredAtMs) / 1_000),
  });
  expect([...findViolations(ledger, snapshot), ...ledger.unexpectedErrors, ...cluster.processErrors]).toEqual([]);

  // Verifies the checker by violating each guarantee once in a copy of this run's data.
  const [question] = ledger.questions;
  const [claim] = ledger.claims;
  const checkModified = (ledgerChanges: object, snapshotChanges: object = {}) =>
    findViolations({ ...ledger, ...ledgerChanges }, { ...snapshot, ...snapshotChanges }).join('\n');
  const unansweredMessages = snapshot.messages.map((message) => ({ ...message, answer_id: null, reply_to: null }));
  expect(checkModified({}, { messages: unansweredMessages, notices: [] })).toContain(
    `${question.id} has no answer and no notice`,
  );
  expect(checkModified({}, { messages: [...snapshot.messages, { ...question, id: 'duplicate' }] })).toContain(
    `[${question.id},duplicate]`,
  );
  expect(checkModified({ claims: [claim, { ...claim, agent: 'duplicate' }] })).toContain('duplicate shared fence');
  expect(checkModified({ delivered: new Set([...ledger.delivered].slice(1)) })).toContain('never reached the webhook');
  expect(checkModified({ wakes: new Map(), caps: { project: 0, agent: 0 } })).toContain('exceeds the project’s budget');
});
