import { formatShellCommand } from '../../common/text.ts';
import type { UpSummary } from '../local/summary.ts';
import { titles } from './agent-profiles.ts';
import type { DemoContext } from './context.ts';
import { fastChiefPolicy } from './scenarios.ts';

/** Seeds items, messages and topics for `--keep`, then restores the default timers. */
export async function seedProject(context: DemoContext): Promise<void> {
  const { narrator, owner, agents } = context;
  await narrator.beginScenario('keep', 'Giving the fleet a day’s work…');
  await context.setTimers(fastChiefPolicy);
  await Promise.all([fillBacklog(context), simulateAbandonedClaim(context), seedConversation(context)]);
  const names = ['Passkeys for checkout', 'Flaky payment tests', 'Dark mode for receipts'];
  await agents.docs.api.topics.record({ run: 'third', topics: names.map((name) => ({ name })) });
  await agents.docs.api.topics.record({ run: 'fourth', topics: [{ name: 'Flaky payment tests' }] });
  await context.setTimers({});
  await narrator.waitAndCheck(
    'A question and a finding wait for you, and the timers are ordinary again.',
    () => Promise.all([owner.notices.list({ inbox: true }), owner.report.get(), owner.policy.get()]),
    ([{ notices }, { findings }, { keys, values }]) =>
      notices.some(({ awaitsAnswer }) => awaitsAnswer) &&
      findings.some(({ actionable, mendable }) => actionable && mendable) &&
      keys.every((one) => values[one.key] === one.default),
  );
}

async function fillBacklog({ narrator, owner }: DemoContext): Promise<void> {
  const { items } = owner;
  const finished = [
    await items.create({ title: 'Index orders by user', priority: 'high', assign: 'dba' }),
    await items.create({ title: 'Rotate the signing key', assign: 'security' }),
  ];
  const soak = await items.create({ title: titles.runsLong, assign: 'qa' });
  const ship = await items.create({ title: 'Ship 2.5', priority: 'high', after: [soak.ref] });
  await items.create({ title: 'Announce the release', after: [ship.ref] });
  await items.create({ title: 'Move to the new billing provider', priority: 'low', frozen: true });
  for (const { ref } of finished) {
    await narrator.waitUntil(
      `${ref} is reported.`,
      () => items.get({ ref }),
      ({ status }) => status === 'in-review',
    );
    await items.accept({ ref });
  }
}

/** Parking on a reply from an ended session creates a mendable finding immediately, regardless of the timers. */
async function simulateAbandonedClaim({ narrator, owner, agents }: DemoContext): Promise<void> {
  const { ref } = await owner.items.create({ title: titles.awaitsEndedSession, assign: 'frontend' });
  await narrator.waitUntil('designer is asked.', () => agents.designer.lastAck, Boolean);
  await narrator.waitUntil(
    'designer ends its turn.',
    async () => (await owner.agents.list()).agents.find(({ name }) => name === 'designer'),
    (designer) => designer?.availability === 'free',
  );
  await agents.designer.api.sessions.end();
  await narrator.waitUntil(
    `The chief acts on ${ref}.`,
    async () => (await owner.obligations.list({ pending: true })).obligations,
    (pending) => pending.some(({ items, reason }) => items.includes(ref) && reason === 'awaiting effect'),
  );
}

/** Posts as another author, or the owner's first question would be routed as a follow-up to these messages. */
async function seedConversation({ narrator, owner }: DemoContext): Promise<void> {
  for (const text of ['@docs is the changelog ready?', '@release which version is live?']) {
    const messageId = (await owner.messages.post({ room: 'lobby', text, author: 'on-call' })).id as string;
    await narrator.waitUntil(
      'An agent answers.',
      () => owner.messages.why({ messageId }),
      ({ answer }) => answer,
    );
  }
}

/** Sets every connection variable, so that the user's environment cannot direct a command to their real server. */
export function listSuggestedCommands({ home, url }: UpSummary): string[] {
  return [
    `export WATCHBILL_HOME=${formatShellCommand([home])} WATCHBILL_URL=${url}`,
    'export WATCHBILL_TOKEN="$(cat "$WATCHBILL_HOME/owner.token")" WATCHBILL_PROJECT=default',
    'npx watchbill say lobby "Why are the tests flaky?"',
    'npx watchbill why',
    'npx watchbill item add "Fix the login redirect"',
    'npx watchbill answer WB-2 "Yes, drop it."',
    'npx watchbill report',
  ];
}

export const takeoverCommands: readonly string[] = [
  'npx watchbill policy set routing.leaseSeconds 4',
  'npx watchbill say incidents "Are the servers up? I think ops is asleep." --wait 30',
];
