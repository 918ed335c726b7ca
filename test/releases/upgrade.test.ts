import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { query, useDatabase } from '../support/database.ts';
import { hour, pollOptions } from '../support/fleet.ts';
import { stateCompletions } from './complete-states.ts';
import { listReleaseDirectories } from './directories.ts';
import { callOperation } from './services.ts';
import {
  listStateNames,
  loadDump,
  type StateContext,
  startUpgradedFleet,
  type UpgradedFleet,
} from './upgraded-fleet.ts';

/** A chief's model that closes every obligation. */
async function closeObligations({ data }) {
  const decision = { action: 'close', note: 'Accepted.', agent: null, session: null, minutes: null };
  return {
    kind: 'decided',
    decisions: JSON.parse(data).obligations.map(({ id }) => ({ ...decision, obligation: id })),
  };
}

async function expectRecordedReads({ fleet, reads }: UpgradedFleet) {
  for (const { operation, input, output } of reads)
    expect
      .soft(await callOperation(fleet.owner, operation, input), `${operation} ${JSON.stringify(input)}`)
      .toMatchObject(output);
}

async function summariseState({ owner, ids: { messageId, ref } }: StateContext) {
  return {
    message: messageId && (await owner.messages.why({ messageId })),
    item: ref && (await owner.items.get({ ref })),
    launchStates: (await owner.launches.list()).launches.map(({ state }) => state),
    firstChiefRun: (await owner.chief.runs({ limit: 1_000 })).runs.at(-1)?.state,
    noticeCauses: (await owner.notices.list()).notices.map(({ cause }) => cause),
  };
}

const expectNotice = (cause: string) => ({ noticeCauses: expect.arrayContaining([cause]) });

/** The expected `summariseState` of each state after its deadlines. */
const timeoutResults: [expected: object, stateNames: string[]][] = [
  [
    { message: { election: { state: 'exhausted', waitingOn: [] } }, ...expectNotice('unanswered') },
    ['bridge', 'election-offered', 'election-taken', 'election-room', 'election-each', 'election-queued'],
  ],
  [
    { message: { receipts: [{ state: 'expired' }] }, ...expectNotice('mail-undelivered') },
    ['mail-unsent', 'mail-sent', 'mail-leased', 'mail-webhook', 'mail-injected'],
  ],
  // Its recipient could not act, so it has not expired.
  [{ message: { receipts: [{ state: 'pending' }] } }, ['mail-paused', 'mail-over-budget']],
  [{ item: { status: 'open', assignee: null } }, ['invitation']],
  [
    { item: { status: 'open', holder: null }, ...expectNotice('lost-session') },
    ['findings', 'tool-call', 'vendor-overloaded', 'vendor-plan', 'vendor-credentials', 'process-gone'],
  ],
  [expectNotice('escalation'), ['session-parked', 'permission-denied']],
  [
    { launchStates: expect.arrayContaining(['expired']), ...expectNotice('launch-late') },
    ['launch-queued', 'launch-assigned'],
  ],
  [
    { launchStates: expect.arrayContaining(['outcome-unknown']), ...expectNotice('launch-late') },
    ['launch-launching', 'launch-unregistered'],
  ],
  [expectNotice('landing-late'), ['landing-local']],
  [{ item: { landing: { state: 'failed' } } }, ['landing-github']],
  [
    { firstChiefRun: 'failed', ...expectNotice('chief-failing') },
    ['chief-prepared', 'chief-running', 'chief-uncertain'],
  ],
];

describe.each(listReleaseDirectories())('the database in %s', (directory) => {
  const [databaseUrl, restoredUrl] = [useDatabase({ migrated: false }), useDatabase({ migrated: false })];
  const stateNames = listStateNames(directory);

  test('has a row in every table, and a completion for every state', async () => {
    await loadDump(databaseUrl, readFileSync(join(directory, 'database.sql'), 'utf8'));
    const tables = await query(databaseUrl, `select tablename from pg_tables where schemaname = 'watchbill'`);
    const selects = tables.map(
      ({ tablename }) => `select '${tablename}' as empty_table where not exists (select from watchbill.${tablename})`,
    );
    expect(await query(databaseUrl, selects.join(' union all '))).toEqual([]);
    expect(Object.keys(stateCompletions)).toEqual(expect.arrayContaining(stateNames));
  });

  test.each(['database.sql', 'backup.jsonl.gz'] as const)(
    '%s returns the recorded reads after the upgrade, and every open state completes',
    async (file) => {
      const url = file === 'database.sql' ? databaseUrl : restoredUrl;
      const upgraded = await startUpgradedFleet(url, directory, file, { brain: closeObligations });
      await expectRecordedReads(upgraded);
      for (const [name, complete] of Object.entries(stateCompletions)) {
        if (!stateNames.includes(name)) continue;
        // One load serves all states, since each has its own project. A soft assertion reports every failing state.
        await expect
          .soft(
            complete(upgraded.getStateContext(name)).then(() => name),
            name,
          )
          .resolves.toBe(name);
      }
    },
  );

  test('every deadline takes effect if no agent returns', async () => {
    const { fleet, github, getStateContext } = await startUpgradedFleet(databaseUrl, directory, 'database.sql');
    github.set(7, { state: 'CLOSED' });
    await fleet.advanceClock(25 * hour);
    for (const [expected, names] of timeoutResults)
      for (const name of names) expect.soft(await summariseState(getStateContext(name)), name).toMatchObject(expected);
  });

  test('the workflow outbox drains into Temporal', async () => {
    const { fleet, getStateContext } = await startUpgradedFleet(databaseUrl, directory, 'database.sql', {
      timers: 'no-worker',
    });
    const { owner, ids } = getStateContext('election-offered');
    const findOutbox = async () => (await owner.status.get()).queues.find(({ name }) => name === 'workflow outbox');
    await expect.poll(findOutbox, { ...pollOptions, interval: 250 }).toMatchObject({ pending: 0 });
    const { workflowId } = await owner.elections.get(ids);
    expect((await fleet.temporal.workflow.getHandle(workflowId).describe()).status.name).toBe('RUNNING');
  });
});
