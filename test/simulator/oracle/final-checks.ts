import { type ProjectName, projectNames, roomNames } from '../fleet.ts';
import type { Api, Mail } from '../system.ts';
import type { World } from '../world.ts';
import { checkApprovalsResolved } from './approvals.ts';
import type { Ledger, Request } from './ledger.ts';
import { checkBookedUsage } from './usage.ts';
import { checkRemainingWaits } from './waits.ts';

type Notice = Awaited<ReturnType<Api['notices']['list']>>['notices'][number];

/** Checks the liveness invariants. Faults must have stopped, and the clock must have passed every deadline. */
export async function checkFinalState(world: World): Promise<void> {
  const { notices } = await world.owner.notices.list({ limit: 1_000 });
  const roomMessages: Mail[] = [];
  const activeRefs: string[] = [];
  for (const project of projectNames) {
    roomMessages.push(...(await world.owner.messages.list({ project, room: roomNames[project], limit: 200 })).messages);
    activeRefs.push(...(await checkItems(world, project, notices)));
    await checkSessions(world, project);
  }
  const { ledger } = world.oracle;
  for (const request of ledger.requests) {
    if (isAnswered(ledger, request, roomMessages, notices) || isReported(ledger, request, notices)) continue;
    const { id, sender, addressee, room } = request;
    world.oracle.report('request-resolved', `${id} from ${sender} to ${addressee ?? room} has no answer and no report`);
  }
  await checkApprovalsResolved(world);
  await checkBookedUsage(world);
  await checkReceipts(world);
  await checkDeliveries(world, notices);
  await checkRemainingWaits(world, activeRefs);
}

function isAnswered(ledger: Ledger, request: Request, roomMessages: Mail[], notices: Notice[]): boolean {
  const { sender, addressee, room, sentAtMs } = request;
  if (request.isDismissed) return true;
  const hasRoomAnswer = roomMessages.some((message) => {
    if (message.room !== room || message.from !== 'agent' || Date.parse(message.at) < sentAtMs) return false;
    if (addressee !== null) return message.author === addressee;
    return message.replyTo === null || ledger.messages.get(message.replyTo)?.author === sender;
  });
  const hasDirectAnswer = ledger.directMessages.some(
    ({ author, recipient, atMs }) => author === addressee && recipient === sender && atMs >= sentAtMs,
  );
  // A final text that was passed on is in a notice for the owner, or is quoted in the report of its failed delivery.
  const laterTexts = [
    ...notices.filter(({ at }) => Date.parse(at) >= sentAtMs).map(({ text }) => text),
    ...ledger.systemMail.filter(({ atMs }) => atMs >= sentAtMs).map(({ text }) => text),
  ];
  const hasFinalTextAnswer = ledger.finalTexts.some(
    ({ author, text }) =>
      author === addressee &&
      laterTexts.some((later) =>
        sender === 'owner'
          ? later.includes(text)
          : later.includes(text.slice(0, 10)) && later.includes(`never reached ${sender}`),
      ),
  );
  // A report of several failures quotes only the first. The ledger has no id for a final text.
  const hasListedFinalText =
    ledger.finalTexts.some(({ author }) => author === addressee) &&
    laterTexts.some((later) => {
      const listedIds =
        new RegExp(`never reached ${sender}:.* Nor did \\d+ more \\((.*)\\)`).exec(later)?.[1]?.split(', ') ?? [];
      return listedIds.some((id) => !ledger.messages.has(id));
    });
  return hasRoomAnswer || hasDirectAnswer || hasFinalTextAnswer || hasListedFinalText;
}

function isReported(ledger: Ledger, request: Request, notices: Notice[]): boolean {
  const { sender, addressee, room, sentAtMs } = request;
  // One report may cover several messages of a sender, and names at least one of them.
  const relatedIds = [...ledger.messages]
    .filter(([id, message]) => {
      const other = ledger.requests.find((candidate) => candidate.id === id);
      if (message.author !== sender) return false;
      return other
        ? other.addressee === addressee && (addressee !== null || other.room === room)
        : message.room === room;
    })
    .map(([id]) => id);
  const reports = [
    ...ledger.systemMail.filter(({ recipient, atMs }) => recipient === sender && atMs >= sentAtMs),
    ...notices.filter(({ at }) => Date.parse(at) >= sentAtMs),
  ];
  return reports.some(({ text }) => relatedIds.some((id) => text.includes(id)));
}

/** Returns the refs of the items that are in the backlog or held. */
async function checkItems(world: World, project: ProjectName, notices: Notice[]): Promise<string[]> {
  const activeRefs: string[] = [];
  for (const { ref } of world.fleet.items.filter((item) => item.project === project)) {
    const { status, blocked, holder, landing } = await world.owner.items.get({ project, ref });
    if (status === 'done' || status === 'cancelled') continue;
    if (status !== 'in-review') activeRefs.push(ref);
    const itemNotices = notices.filter(({ item }) => item === ref);
    const hasOpenQuestion = itemNotices.some(({ awaitsAnswer }) => awaitsAnswer);
    const report = (problem: string): void => world.oracle.report('item-has-next-actor', `${ref} ${problem}`);
    // The generator's own blocks start with "Owner", and the owner needs no question about those.
    if (blocked !== null && !blocked.startsWith('Owner') && !hasOpenQuestion)
      report(`is blocked on "${blocked}" with no open question`);
    if (status === 'in-review' && itemNotices.length === 0) report('is in review, and the owner has no notice of it');
    if (status === 'in-progress' && !world.fleet.agents.some(({ name }) => name === holder))
      report(`is in progress, and its holder ${holder} does not exist`);
    if (landing?.state === 'open' && !hasOpenQuestion && !itemNotices.some(({ cause }) => cause === 'landing-late'))
      world.oracle.report('only-owner-waits', `The landing of ${ref} is still open, and the owner was not told`);
  }
  return activeRefs;
}

async function checkSessions(world: World, project: ProjectName): Promise<void> {
  const report = (evidence: string): void => world.oracle.report('only-owner-waits', evidence);
  for (const { id, agent, inTurn } of (await world.owner.sessions.list({ project })).sessions)
    if (inTurn) report(`Session ${id} of ${agent} is still in a turn`);
  for (const { id, state } of (await world.owner.launches.list({ project })).launches)
    if (['assigned', 'launching', 'awaiting-registration'].includes(state)) report(`Launch ${id} is still ${state}`);
}

async function checkReceipts(world: World): Promise<void> {
  for (const { id, project, room } of world.oracle.ledger.requests) {
    if (room !== null) continue;
    for (const { agent, state } of (await world.owner.messages.why({ project, messageId: id })).receipts)
      if (state === 'pending' || state === 'injected')
        world.oracle.report('only-owner-waits', `The receipt of ${id} for ${agent} is still ${state}`);
  }
}

async function checkDeliveries(world: World, notices: Notice[]): Promise<void> {
  const { deliveredNoticeIds, questions } = world.oracle.ledger;
  const { channels } = await world.owner.channels.list();
  if (channels.some(({ deadLetters }) => deadLetters > 0)) return;
  for (const { id, cause, awaitsAnswer, at } of notices) {
    // A question that closed before its delivery need not be sent.
    const wasQuestion = questions.has(id) || ['blocked', 'chief', 'escalation', 'approval'].includes(cause);
    const isNew = Date.parse(at) >= world.system.nowMs;
    if (!deliveredNoticeIds.has(id) && (awaitsAnswer || !wasQuestion) && !isNew)
      world.oracle.report('notice-delivered', `Notice ${id} (${cause}) was not delivered, and there is no dead letter`);
  }
}

/** Checks the direct mail that was sent during the current pause of `project`. Call it before resuming. */
export async function checkPausedMail(world: World, project: ProjectName): Promise<void> {
  const { pausedAtMs, messages } = world.oracle.ledger;
  for (const [messageId, message] of messages) {
    const isSentInPause = message.atMs > (pausedAtMs.get(project) ?? Number.POSITIVE_INFINITY);
    if (message.project !== project || message.room !== null || !isSentInPause) continue;
    for (const { agent, state } of (await world.owner.messages.why({ project, messageId })).receipts)
      if (state === 'expired')
        world.oracle.report('no-expiry-while-paused', `${messageId} to ${agent} expired while ${project} was paused`);
  }
}

/** Call it after every item is finished and every agent is removed. */
export async function checkOrphanObligations(world: World): Promise<void> {
  const projectKinds = ['awaiting-seat', 'unanswered', 'budget-spent', 'dead-letter', 'ageing-queue'];
  for (const project of projectNames)
    for (const { id, kind } of (await world.owner.obligations.list({ project, pending: true })).obligations)
      if (!projectKinds.includes(kind))
        world.oracle.report('no-orphan-obligation', `Obligation ${id} (${kind}) is pending with no agent and no item`);
}
