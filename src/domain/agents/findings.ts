import { dayMs, getProjectDay } from '../projects/queries.ts';
import type { Detector, Finding } from '../reports/finding.ts';
import { defineRemedy } from '../reports/remedies.ts';
import { findExhaustedBudget } from './budget.ts';

/** An exhausted daily cap. It is actionable once it delays mail or work. */
export const budgets: Detector = ({ project, agents, mail, available, nowMs }) => {
  const withMail = new Set(mail.map(({ agentId }) => agentId));
  const findings = new Map<string, Finding>();
  for (const agent of agents.values()) {
    const key = findExhaustedBudget(agent, project, nowMs);
    if (!key) continue;
    const isProjects = key.startsWith('budget.project');
    const subject = isProjects ? 'project' : agent.name;
    if (findings.get(subject)?.dueAtMs) continue;
    const cap = Number(project.policy[key]);
    const raised = Math.max(cap * 2, 10);
    const sinceMs = getProjectDay(nowMs) * dayMs;
    findings.set(subject, {
      kind: 'budget-spent',
      subject,
      cause: `${project.id}/${subject}`,
      text: `${isProjects ? 'The project' : agent.name} has reached its ${key} of ${cap}, which resets at 00:00 UTC.`,
      evidence: `${key} ${cap} ${sinceMs}`,
      sinceMs,
      dueAtMs: withMail.has(agent.id) || (agent.takesWork && available.count > 0) ? sinceMs : null,
      remedy: defineRemedy(['policy', 'set', key, raised], 'policy.set', { values: { [key]: raised } }),
      isTold: withMail.has(agent.id),
    });
  }
  return [...findings.values()];
};
