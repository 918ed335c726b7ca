import { query } from '../support/database.ts';
import type { Ledger } from './ledger.ts';

// A spent budget suspends the expiry of mail until the budget resets, which is after the run.
const isHeldByBudget = `status = 'queued' and deadline_at > date_trunc('day', now(), 'UTC') + interval '1 day'
  and project_id = (select id from watchbill.projects where name = 'limited')`;

export type Snapshot = Awaited<ReturnType<typeof readSnapshot>>;

/** Reads the stored state that the checks compare with the ledger. Call it once all queues have drained. */
export async function readSnapshot(url: string) {
  const read = (text: string) => query(url, text);
  return {
    messages: await read('select id, text, author_kind, reply_to, answer_id, election_id from watchbill.messages'),
    requests: await read(`select message_id, status, ${isHeldByBudget} as is_held from watchbill.requests`),
    notices: await read('select id, cause, text, once_key from watchbill.notices'),
    items: await read(`select 'WB-' || id as ref, title, status, fence from watchbill.items`),
    notes: await read(`select 'WB-' || item_id as ref, kind, text from watchbill.notes order by id`),
    wakes: await read(`
      select w.id, p.name as project, a.name as agent, floor(extract(epoch from sent_at) / 86400)::int as day
      from watchbill.turns w join watchbill.projects p on p.id = project_id join watchbill.agents a on a.id = agent_id`),
    turns: await read(
      'select name as project, day, turns from watchbill.project_turns join watchbill.projects on id = project_id',
    ),
  };
}

/** Returns a description of each row that is still pending in a queue. */
export async function listPendingRows(url: string) {
  const rows = await query(
    url,
    `select 'outbox ' || kind as name from watchbill.workflow_outbox
    union all select 'election ' || id from watchbill.elections where closed_at is null
    union all select 'request ' || message_id || ' ' || status from watchbill.requests
      where deadline_at is not null and not (${isHeldByBudget})
    union all select 'item WB-' || id || ' ' || status from watchbill.items where status <> 'done'
    union all select 'delivery ' || id || ' ' || status from watchbill.deliveries`,
  );
  return rows.map(({ name }) => name);
}

function* findUnanswered({ questions, mail }: Ledger, { messages, requests, notices }: Snapshot) {
  const byId = new Map(messages.map((message) => [message.id, message]));
  const repliedTo = new Set(
    messages.filter(({ author_kind }) => author_kind === 'agent').map(({ reply_to }) => reply_to),
  );
  const onceKeys = new Set(notices.map(({ once_key }) => once_key));
  for (const { id } of questions) {
    const { answer_id, election_id } = byId.get(id) ?? {};
    // A reply to one line of a burst answers the lines before it.
    const burst = messages.filter((line) => election_id && line.election_id === election_id && line.id >= id);
    const isAnswered = byId.has(answer_id) || burst.some((line) => byId.has(line.answer_id));
    if (!isAnswered && !onceKeys.has(`unanswered/${election_id}`))
      yield `the question ${id} has no answer and no notice`;
  }

  const expired = new Set(requests.filter(({ status }) => status === 'expired').map(({ message_id }) => message_id));
  const held = new Set(requests.filter(({ is_held }) => is_held).map(({ message_id }) => message_id));
  // A turn that times out during a fault is reported to the sender, and its mail is not sent again.
  const isReportedUnanswered = (id: string) =>
    notices.some(({ cause, text }) => cause === 'mail-unanswered' && text.includes(id));
  for (const { id } of mail)
    if (!repliedTo.has(id) && !expired.has(id) && !held.has(id) && !isReportedUnanswered(id))
      yield `the mail ${id} has no answer and no notice`;
  // One notice covers all of a sender's messages to an agent that expired in one transaction.
  for (const agent of new Set(mail.map(({ to }) => to))) {
    const expiredCount = mail.filter(({ id, to }) => to === agent && expired.has(id)).length;
    const reportedCount = notices
      .filter(({ cause, text }) => cause === 'mail-undelivered' && text.includes(`never reached ${agent}:`))
      .reduce((sum, { text }) => sum + 1 + Number(/Nor did (\d+) more/.exec(text)?.[1] ?? 0), 0);
    if (reportedCount !== expiredCount)
      yield `${expiredCount} messages to ${agent} expired, and the notices report ${reportedCount}`;
  }
}

/** Each accepted write must be stored once, under the id that was returned, however often it was retried. */
function* findLostOrDuplicatedWrites(ledger: Ledger, snapshot: Snapshot) {
  const comparisons = [
    [[...ledger.questions, ...ledger.mail, ...ledger.replies], snapshot.messages, 'id', 'text'],
    [ledger.items, snapshot.items, 'ref', 'title'],
    [ledger.notices, snapshot.notices, 'id', 'text'],
  ] as const;
  for (const [accepted, rows, id, text] of comparisons) {
    for (const entry of accepted) {
      const ids = rows.filter((row) => row[text] === entry[text]).map((row) => row[id]);
      if (ids.join() !== String(entry[id]))
        yield `"${entry[text]}" was accepted as ${entry[id]}, and is stored as [${ids}]`;
    }
  }
}

function* findClaimViolations({ claims, outcomes }: Ledger, { items, notes }: Snapshot) {
  for (const { ref, fence } of items) {
    const history = notes.filter((note) => note.ref === ref);
    let isHeld = false;
    for (const { kind, text } of history) {
      if (text.startsWith('claimed by') && isHeld) yield `${ref} was ${text} while it was held`;
      isHeld = text.startsWith('claimed by') || (isHeld && kind !== 'outcome' && !text.startsWith('released'));
    }
    const granted = claims.filter((claim) => claim.ref === ref);
    for (const claim of granted) {
      if (granted.some((other) => other.fence === claim.fence && other.agent !== claim.agent))
        yield `${claim.agent} shared fence ${claim.fence} of ${ref}`;
      if (!history.some(({ text }) => text === `claimed by ${claim.agent} under fence ${claim.fence}`))
        yield `${claim.agent}’s claim of ${ref} is not stored`;
    }
    const reported = outcomes.filter((outcome) => outcome.ref === ref).map((outcome) => outcome.fence);
    if (reported.join() !== String(fence))
      yield `${ref} ended under fence ${fence}, and took outcomes under [${reported}]`;
  }
}

function* findLostNotices({ outcomes, delivered }: Ledger, { notices }: Snapshot) {
  for (const { id } of notices) if (!delivered.has(id)) yield `notice ${id} never reached the webhook`;
  for (const { text } of outcomes)
    if (!notices.some((notice) => notice.text.endsWith(text))) yield `"${text}" has no notice`;
}

function* findBudgetViolations(ledger: Ledger, { wakes, turns }: Snapshot) {
  for (const { project, day, turns: countedTurns } of turns) {
    const sent = wakes.filter((wake) => wake.project === project && wake.day === day).length;
    if (sent !== countedTurns) yield `${project} counted ${countedTurns} turns for ${sent} wakes`;
  }
  const byId = new Map(wakes.map((wake) => [wake.id, wake]));
  const wakeCounts = new Map<string, number>();
  const incrementCount = (key: string) => wakeCounts.set(key, (wakeCounts.get(key) ?? 0) + 1).get(key);
  // An undelivered wake also counts against the budget, and is checked against the final caps.
  for (const id of new Set([...ledger.wakes.keys(), ...byId.keys()])) {
    const { project, agent, day } = byId.get(id) ?? {};
    const { caps } = ledger.wakes.get(id) ?? ledger;
    if (project === undefined) yield `the wake ${id} arrived, and is not stored`;
    if (project !== 'limited') continue;
    if (incrementCount(`${day}`) > caps.project) yield `the wake ${id} exceeds the project’s budget of ${caps.project}`;
    if (incrementCount(`${day} ${agent}`) > caps.agent)
      yield `the wake ${id} exceeds ${agent}’s budget of ${caps.agent}`;
  }
}

/** Returns each guarantee to a client in `ledger` that `snapshot` violates. */
export function findViolations(ledger: Ledger, snapshot: Snapshot): string[] {
  return [
    findUnanswered,
    findLostOrDuplicatedWrites,
    findClaimViolations,
    findLostNotices,
    findBudgetViolations,
  ].flatMap((check) => [...check(ledger, snapshot)]);
}

export function summarizeRun(ledger: Ledger, { notices, wakes, requests }: Snapshot) {
  const countNotices = (cause: string) => notices.filter((notice) => notice.cause === cause).length;
  return {
    questions: ledger.questions.length,
    'notices that nobody answered': countNotices('unanswered'),
    'direct mail': ledger.mail.length,
    'of which expired': ledger.mail.filter(({ id }) =>
      requests.some((entry) => entry.message_id === id && entry.status === 'expired'),
    ).length,
    replies: ledger.replies.length,
    items: ledger.items.length,
    claims: ledger.claims.length,
    'reports refused as stale': ledger.staleFences,
    notices: notices.length,
    wakes: wakes.length,
    'wakes under the tight budget': wakes.filter(({ project }) => project === 'limited').length,
    'its last cap': ledger.caps.project,
    'times that a cap was reached': countNotices('budget-spent'),
    'calls repeated': ledger.retries,
  };
}
