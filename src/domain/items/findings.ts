import { formatItemRef } from '../../common/ids.ts';
import { isOperated } from '../../protocol/surfaces.ts';
import { getReserveEndMs } from '../agents/budget.ts';
import { getDurationMs } from '../projects/policy.ts';
import { type Detector, formatList } from '../reports/finding.ts';
import { defineRemedy } from '../reports/remedies.ts';

/** Runnable items that have waited past the threshold. Having more items than agents is not a finding. */
export const overdueWork: Detector = ({ project, available, agents, workers, nowMs }) => {
  const all = [...agents.values()];
  const holderIds = new Set(
    [...workers.values()]
      .filter(({ items }) => items.some(({ isBlocked }) => !isBlocked))
      .map(({ agentId }) => agentId),
  );
  const isHeldBack = (agent: (typeof all)[number]): boolean =>
    agent.availability === 'out-of-budget' ||
    agent.availability === 'stopped' ||
    getReserveEndMs(agent.meters, project.policy, nowMs) !== undefined;
  const willComeToIt = (agent: (typeof all)[number]): boolean =>
    agent.takesWork &&
    (holderIds.has(agent.id) || isHeldBack(agent) || !['unreachable', 'silent'].includes(agent.availability));
  const isQueued = project.paused || all.some(willComeToIt);
  const crashedIds = new Set([...workers.values()].flatMap(({ agentId, goneAtMs }) => (goneAtMs ? [agentId] : [])));
  const free = all
    .filter((agent) => agent.availability === 'free' && !isHeldBack(agent) && !isOperated(agent))
    .filter(({ id }) => !holderIds.has(id) && !crashedIds.has(id));

  return available.late.map((item, index) => {
    const ref = formatItemRef(item.id);
    // Round robin, so that applying every remedy does not assign all items to one agent.
    const untried = free.filter(({ id }) => !item.triedBy.includes(id));
    const agent = untried[index % untried.length]?.name;
    return {
      kind: 'overdue-work',
      subject: ref,
      cause: `project/${project.id}`,
      text: `${formatList([item])} is ready, and ${isQueued ? 'waits its turn' : 'no agent that takes work is there for it'}.`,
      evidence: 'overdue',
      sinceMs: item.changedAtMs,
      dueAtMs: isQueued ? null : item.changedAtMs + getDurationMs(project.policy, 'report.staffingMinutes'),
      items: [item],
      remedy: agent
        ? defineRemedy(['item', 'assign', ref, agent], 'items.assign', { ref, agent })
        : defineRemedy(['item', 'freeze', ref], 'items.update', { ref, frozen: true }),
    };
  });
};
