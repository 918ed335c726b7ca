import { resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { saveCommand, saveMachineFile } from '../../../src/relay/commands.ts';
import { scratchDirectory } from '../../cli/local/support.ts';
import { actionable, findingFixtures, foundWithinMs, startWorld, type World } from '../../support/finding-fixtures.ts';
import { minute, useFleet } from '../../support/fleet.ts';

const start = useFleet();

/** Runs `command` in a shell as the machine "box", with `gh` stubbed as a no-op. */
async function paste({ fleet }: World, command: string) {
  const [{ url, token }, home] = [await fleet.serve(), scratchDirectory()];
  saveMachineFile(home, { name: 'box' });
  saveCommand(home, 'subject', { run: 'claude:true', cwd: home, allow: 'read', commands: [], env: [] });
  const env = {
    PATH: process.env.PATH,
    WATCHBILL_URL: url,
    WATCHBILL_TOKEN: token,
    WATCHBILL_HOME: home,
    NODE: process.execPath,
    CLI: resolve('dist/cli/main.js'),
  };
  await execa('sh', ['-c', `watchbill() { "$NODE" "$CLI" "$@"; }; gh() { :; }; ${command}`], {
    env,
    extendEnv: false,
    cwd: home,
  });
}

async function expectMended(
  world: World,
  kind: string,
  remedy: RegExp | string,
  mend = (command: string, _id: string) => paste(world, command),
  after = async (): Promise<unknown> => 0,
) {
  const found = await actionable(world);
  expect(found).toMatchObject([{ kind, remedy: expect.stringMatching(remedy) }]);
  await mend(found[0].remedy, found[0].id);
  await after();
  expect((await actionable(world)).filter((finding) => finding.kind === kind)).toEqual([]);
}

const remedies = {
  'idle-holder': 'send ses_',
  'process-gone': 'session end',
  'vendor-stop': 'agent resume',
  'permission-denied': 'agent set subject --allow edit',
  'unregistered-launch': 'agent resume',
  'abandoned-launch': 'session end',
  undelivered: 'mail resend',
  'operator-wait': 'mail withdraw',
  'permission-prompt': 'report dismiss',
  landing: 'gh pr merge --auto',
  'landed-unclosed': 'item accept',
  'dead-wait': '--reply-to msg_',
  'circular-wait': 'item release',
  unanswered: 'report dismiss',
  'overdue-work': 'item freeze .* --project',
  'awaiting-seat': 'mail steering',
  'budget-spent': 'policy set',
  'dead-letter': 'channel retry',
} satisfies Record<keyof typeof findingFixtures, string>;

const kinds = Object.keys(findingFixtures) as (keyof typeof findingFixtures)[];
const cases = kinds.flatMap((kind) =>
  (kind === 'landing' || kind === 'permission-denied' ? ['its command'] : ['its command', 'report.mend']).map(
    (by) => [kind, by] as const,
  ),
);

test.each(cases)('the %s finding is cleared by %s', async (kind, by) => {
  const world = await startWorld(start);
  await world.fleet.owner.chief.set({ brain: 'off' });
  const planted = await findingFixtures[kind](world, 'subject');
  await world.fleet.advanceClock(foundWithinMs);
  const mend =
    by === 'report.mend'
      ? async (_: string, id: string) => void (await world.fleet.owner.report.mend({ id }))
      : undefined;
  await expectMended(world, kind, remedies[kind], mend, planted?.afterRemedy);
});

test('the overdue-work remedy assigns a free agent and clears the finding', async () => {
  const world = await startWorld(start);
  await world.fleet.agent('spare');
  await world.fleet.item('work');
  await world.fleet.advanceClock(5 * minute);
  await expectMended(world, 'overdue-work', /item assign WB-\d+ spare$/);
});

test('the idle-holder remedy releases an unreachable holder’s item and clears the finding', async () => {
  const world = await startWorld(start);
  const agent = await world.fleet.agent('a');
  await agent.claim(await world.fleet.item('work'));
  await agent.disconnect();
  await world.fleet.advanceClock(20 * minute);
  await expectMended(world, 'idle-holder', 'item release');
});

test('the unregistered-launch remedy cancels the launch and clears the finding', async () => {
  const world = await startWorld(start);
  const agent = await world.box.agent('a');
  await world.fleet.owner.messages.send({ to: 'a', text: 'go' });
  await agent.begin({ registers: false });
  await world.fleet.advanceClock(10 * minute);
  await expectMended(world, 'unregistered-launch', 'launch cancel');
});

test('an overdue election creates an ageing-queue finding, which report dismiss clears', async () => {
  const world = await startWorld(start);
  await world.fleet.lobby('a', 'b');
  await world.fleet.say('anyone?');
  await world.fleet.sql(`update watchbill.elections set deadline_at = deadline_at - interval '1 hour'`);
  await expectMended(world, 'ageing-queue', 'report dismiss');
});
