import { formatItemRef } from '../../common/ids.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockAgent } from '../agents/lock.ts';
import { getDocumentsById } from '../documents/queries.ts';
import { getLatestNotes } from './notes.ts';
import { listDependencies } from './queries.ts';
import type { Item } from './state.ts';
import { formatItemLabel, getBranchName } from './state.ts';

/** The limit for each of the four parts, so that the briefing fits in one message. */
const partLengthMax = 12_000;

/** Quotes the texts as JSON strings, which preserves line breaks and keeps them distinct from system text. */
function quoteSection(entries: readonly (readonly [label: string, text: string])[]): string[] {
  const lengthMax = Math.floor(partLengthMax / entries.length);
  return entries.map(([label, text]) =>
    text.length <= lengthMax
      ? `${label}: ${JSON.stringify(text)}`
      : `${label}: ${JSON.stringify(text.slice(0, lengthMax).toWellFormed())} (cut; items.get has it all)`,
  );
}

/** An invitation's text: all that the agent needs to do the item and report it. */
export async function buildBriefing(tx: Transaction, item: Item, agentId: number): Promise<string> {
  const [agent, documents, dependencies, notes] = await Promise.all([
    lockAgent(tx, agentId),
    item.documentIds.length > 0 ? getDocumentsById(tx, item.documentIds) : [],
    listDependencies(tx, item.id),
    getLatestNotes(tx, item.id, 20),
  ]);
  const said = notes.filter(({ kind }) => kind !== 'event').slice(-3);
  const landing = agent.lands
    ? 'Your outcome is then checked and merged for you, and comes back to you if that fails.'
    : 'Commit your work there if you may. If you open a pull request, give it to items.land.';
  // Without a check on both sides nothing merges a dependency, and the owner may not have done so yet.
  const unlanded = dependencies
    .slice(-20)
    .flatMap(({ branch, isIntegrated }) => (agent.lands && isIntegrated ? [] : (branch ?? [])));
  const catchUp = `The work that it follows was done on ${unlanded.join(', ')}. If your branch lacks that work, merge it first, or report that you are blocked.`;
  return [
    `You are invited to work on ${formatItemLabel(item)}.`,
    ...quoteSection(item.body ? [['Its description', item.body]] : []),
    ...quoteSection(documents.map(({ name, body }) => [`Its document ${JSON.stringify(name)}`, body])),
    ...quoteSection(
      dependencies
        .slice(-20)
        .map((before) => [
          `It follows ${formatItemLabel(before)}, whose outcome was`,
          before.outcome ?? 'not reported',
        ]),
    ),
    ...quoteSection(
      said.map(({ kind, author, text }) => [
        `An earlier ${kind === 'blocked' ? 'question' : kind} from ${author}`,
        text,
      ]),
    ),
    ...(agent.perItem
      ? [
          `Your working directory is a git worktree for this item, with any earlier work on it. Stay on its branch, ${item.branch ?? getBranchName(item)}. ${landing}`,
          ...(unlanded.length > 0 ? [catchUp] : []),
        ]
      : []),
    `Claim ${formatItemRef(item.id)} with items.claim, and finish with items.report: an outcome, or what blocks you.`,
  ].join('\n');
}
