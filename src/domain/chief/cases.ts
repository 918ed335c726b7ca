import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { type Availability, getAvailability, listPresence } from '../agents/availability.ts';
import { itemTable, lockItems } from '../items/queries.ts';
import type { Item } from '../items/state.ts';
import { isFinished, isRunnable } from '../items/state.ts';
import { listLandings } from '../landings/queries.ts';
import type { Landing } from '../landings/state.ts';
import { isOwnerKind } from '../obligations/kinds.ts';
import type { Obligation } from '../obligations/state.ts';
import { getProjectById, type Project } from '../projects/queries.ts';
import type { Chief } from './chief.ts';
import { type Action, actions, type Offer, type Power } from './decisions.ts';

export interface Subject {
  readonly id: string;
  readonly agentId: number;
  readonly agent: string;
  readonly progressAtMs: number;
  readonly goneAtMs: number | null;
  readonly heldItemIds: readonly number[];
}

/** An obligation with the current state needed to decide it. */
export interface Case {
  readonly obligation: Obligation;
  readonly items: readonly Item[];
  /** The obligation's session, or undefined if it has ended. */
  readonly session: Subject | undefined;
  /** `unverified`: a pull request was merged, but is not evidently the item's work. */
  readonly landing: Landing['status'] | 'unverified' | undefined;
  /** Whether an item has had at least `chief.nudges` system messages since its last note, so another would not help. */
  readonly isPastNudging: boolean;
  readonly offer: Offer;
}

/** Agents and sessions eligible for `assign` or `adopt`. */
export interface AssignmentCandidates {
  readonly agents: readonly { id: number; name: string; role: string; availability: Availability }[];
  readonly sessions: readonly Pick<Subject, 'id' | 'agentId' | 'agent'>[];
}

/** Who decides. `agentId` is null unless `brain` is `agent`. */
export interface Reviewer {
  readonly brain: Chief['brain'] | 'owner';
  readonly agentId: number | null;
  readonly authority: readonly Power[];
}

/** Whether `reviewer` may only refer the obligation to the owner. The rules brain has no discretion, so it is exempt. */
function isReservedForOwner(obligation: Obligation, items: readonly Item[], { brain, agentId }: Reviewer): boolean {
  if (brain !== 'model' && brain !== 'agent') return false;
  if (isOwnerKind(obligation.kind)) return true;
  return (
    agentId !== null && (obligation.agentId === agentId || items.some(({ workerIds }) => workerIds.includes(agentId)))
  );
}

export async function buildCases(
  tx: Transaction,
  obligations: readonly Obligation[],
  reviewer: Reviewer,
): Promise<Case[]> {
  const itemIds = obligations.flatMap((obligation) => obligation.itemIds);
  const [allItems, sessions, dependencies, landings, nudgeCounts, project] = await Promise.all([
    obligations[0]
      ? lockItems(
          tx,
          obligations[0].projectId,
          sql<Item>`select ${itemTable.columns} from watchbill.items where id = any(${itemIds}) and project_id = ${obligations[0].projectId} order by id`,
        )
      : [],
    tx.all(sql<Subject>`
      select s.id, s.agent_id, a.name as agent, progress_at, gone_at,
        array(select id from watchbill.items where holder_agent_id = a.id and holder_session_id = s.id) as held_item_ids
      from watchbill.sessions s join watchbill.agents a on a.id = s.agent_id
      where s.id = any(${obligations.map(({ sessionId }) => sessionId)}) and s.ended_at is null`),
    tx.all(sql<{ onId: number }>`
      select distinct on_id from watchbill.dependencies join watchbill.items i on i.id = item_id
      where on_id = any(${itemIds}) and i.status not in ('done', 'cancelled')`),
    listLandings(tx, itemIds),
    tx.all(sql<{ itemId: number; count: number }>`
      select item_id, count(*) from watchbill.messages m
      where item_id = any(${itemIds}) and author_kind = 'system' and created_at > (
        select created_at from watchbill.notes where item_id = m.item_id order by id desc limit 1
      ) group by item_id`),
    obligations[0] && getProjectById(tx, obligations[0].projectId),
  ]);
  return obligations.map((obligation) => {
    // The finding dates from the last report, and the item's holder may have changed since.
    const isHeldByOtherSession = ({ holderSessionId }: Item): boolean =>
      obligation.kind !== 'blocked' &&
      obligation.kind !== 'landed-unclosed' &&
      obligation.kind !== 'landing' &&
      holderSessionId !== null &&
      holderSessionId !== obligation.sessionId;
    const items = allItems.filter(
      (item) => obligation.itemIds.includes(item.id) && !isFinished(item) && !isHeldByOtherSession(item),
    );
    const session = sessions.find(({ id }) => id === obligation.sessionId);
    const hasDependants = dependencies.some(({ onId }) => obligation.itemIds.includes(onId));
    const latestLanding = landings.find(({ itemId }) => itemId === items[0]?.id);
    const landing =
      latestLanding?.status === 'landed' && latestLanding.reviewReason !== null ? 'unverified' : latestLanding?.status;
    const possible = listPossibleActions(items, session, hasDependants, landing);
    if (obligation.kind === 'undelivered') possible.resend = true;
    const isForOwner = isReservedForOwner(obligation, items, reviewer);
    const possibleActions = actions.filter((action) =>
      isForOwner ? action === 'escalate' || action === 'park' : possible[action],
    );
    const offer: Offer = {
      id: obligation.id,
      revision: obligation.revision,
      allowed: possibleActions.filter((action) => reviewer.authority.includes(action)),
      ...(isForOwner && { isForOwner }),
      isInReview: items.some(({ status }) => status === 'in-review'),
      basis: [obligation.revision, landing, obligation.history.at(-1)?.at, ...items.map(getCaseBasis)].join(' '),
      progressAtMs: session?.progressAtMs ?? null,
    };
    const isPastNudging = nudgeCounts.some(
      ({ itemId, count }) => obligation.itemIds.includes(itemId) && count >= (project?.policy['chief.nudges'] ?? 0),
    );
    return { obligation, items, session, landing, isPastNudging, offer };
  });
}

function getCaseBasis({ id, status, fence, frozen, blockedBy, assigneeId }: Item): string {
  return [id, status, fence, frozen, blockedBy !== null, assigneeId].join(':');
}

function listPossibleActions(
  items: readonly Item[],
  session: Subject | undefined,
  hasDependants: boolean,
  landing: Case['landing'],
): Record<Action, boolean> {
  const hasStatus = (status: Item['status']): boolean => items.some((item) => item.status === status);
  const isAboutSession = session !== undefined && !hasStatus('in-review');
  return {
    close: landing === 'landed' || (hasStatus('in-review') && landing !== 'open' && landing !== 'unverified'),
    release: hasStatus('in-progress'),
    // Cancelling a dependency would need a decision for each dependant, and a run must not create obligations.
    abandon: items.length > 0 && !hasDependants,
    adopt: items.some(isRunnable),
    assign: hasStatus('in-review') || items.some(isRunnable),
    retire: isAboutSession && session.heldItemIds.every((id) => items.some((item) => item.id === id)),
    resend: isAboutSession && (items.length === 0 || hasStatus('in-progress')),
    defer: true,
    escalate: true,
    park: true,
  };
}

export async function loadCaseCandidates(
  tx: Transaction,
  project: Project,
  authority: readonly Power[],
): Promise<AssignmentCandidates> {
  const [projectAgents, freeSessions] = await Promise.all([
    listPresence(tx, project.id, '', 1_000_000),
    tx.all(sql<AssignmentCandidates['sessions'][number]>`
      select s.id, s.agent_id, a.name as agent from watchbill.sessions s join watchbill.agents a on a.id = s.agent_id
      where s.ended_at is null and s.status = 'live' and s.purpose is null and not a.per_item and ${project.id} = any(a.project_ids)
        and not exists (select from watchbill.items where holder_agent_id = a.id and holder_session_id = s.id)
      order by s.active_at desc`),
  ]);
  const agents = projectAgents
    .filter(({ takesWork }) => takesWork || authority.includes('assign-any'))
    .map((agent) => ({
      id: agent.id,
      name: agent.name,
      role: agent.role,
      availability: getAvailability(agent, project, tx.nowMs),
    }));
  const agentIds = new Set(agents.map(({ id }) => id));
  return { agents, sessions: freeSessions.filter(({ agentId }) => agentIds.has(agentId)) };
}
