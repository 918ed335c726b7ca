import { quoteText } from '../../../common/text.ts';
import { getDurationMs } from '../../projects/policy.ts';
import { type Detector, type Finding, formatSessionWithItems } from '../../reports/finding.ts';

/** A session that waits at a permission prompt, or was refused in its last turn. */
export const permissions: Detector = ({ workers, project }) =>
  [...workers.values()].flatMap((worker): Finding[] => {
    if (!worker.permissionBlock) return [];
    const { kind, tool, grant, atMs } = worker.permissionBlock;
    const about = { subject: worker.id, evidence: `${tool} ${grant}`, sinceMs: atMs, worker, holders: [worker] };
    if (kind === 'prompt') {
      const text = `${formatSessionWithItems(worker)} waits at a permission prompt for ${quoteText(tool, 100)}. Answer it in its terminal.`;
      return [
        {
          ...about,
          kind: 'permission-prompt',
          text,
          evidence: String(atMs),
          dueAtMs: atMs + getDurationMs(project.policy, 'report.staffingMinutes'),
        },
      ];
    }
    return [
      {
        ...about,
        kind: 'permission-denied',
        text: `${formatSessionWithItems(worker)} was denied ${quoteText(tool, 100)}, which needs ${grant ? `--allow ${grant}` : 'an approval, --allow-command or --allow-path'}.`,
        // A denial that blocked no work is not actionable.
        dueAtMs: worker.items.length > 0 ? atMs : null,
        // It is set on the agent's machine, so no operation can do it.
        remedy: grant ? { words: ['watchbill', 'agent', 'set', worker.agent.name, '--allow', grant] } : undefined,
      },
    ];
  });
