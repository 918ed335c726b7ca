import { z } from 'zod';
import { formatItemRef } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { time } from '../fields.ts';
import { findingKinds } from '../obligations/kinds.ts';
import { listFindingQuestions } from './obligations.ts';
import { readReports, scopeInput } from './reading.ts';
import { dismissal, mend } from './remedy-operations.ts';
import { formatScopeName, renderReport, toDigest } from './render.ts';

const get = defineOperation({
  summary:
    'Read the fleet report: available work, every failure that arrives as silence with its remedy, claims and machines.',
  callers: ['owner', 'agent'],
  effect: 'read',
  isSnapshot: true,
  input: scopeInput.shape,
  output: z.object({
    text: z.string(),
    digest: z.string().describe('Only what needs a decision.'),
    actionable: z.boolean(),
    fingerprint: z.string(),
    findings: z.array(
      z.object({
        id: z.string(),
        kind: z.enum(findingKinds),
        project: z.string(),
        scope: z.string(),
        actionable: z.boolean(),
        dismissed: z.boolean(),
        text: z.string().describe('With its evidence.'),
        since: time,
        items: z.array(z.string()),
        session: z.string().nullable(),
        remedy: z.string().describe('One command.'),
        mendable: z.boolean().describe('Whether report.mend can carry that out.'),
        notice: z.int().nullable().describe('The open question that says the same to the owner.'),
      }),
    ),
  }),
  async run(call, input) {
    const reading = await readReports(call, input);
    const findQuestionId = await listFindingQuestions(call.tx);
    const findings = reading.reports.flatMap(({ snapshot, findings }) =>
      findings.map((finding) => {
        const {
          id,
          kind,
          actionable,
          dismissed,
          text,
          sinceMs,
          items: findingItems = [],
          worker,
          command,
          remedy,
        } = finding;
        return {
          id,
          kind,
          project: snapshot.project.name,
          scope: formatScopeName(snapshot),
          actionable,
          dismissed,
          text,
          since: toIsoTimestamp(sinceMs),
          items: findingItems.map((item) => formatItemRef(item.id)),
          session: worker?.id ?? null,
          remedy: command,
          mendable: remedy.call !== undefined,
          notice: findQuestionId(snapshot.project.id, finding),
        };
      }),
    );
    const { text: digest, actionable, fingerprint } = toDigest(reading);
    return { text: renderReport(reading), digest, actionable, fingerprint, findings };
  },
});

export const report = { get, dismiss: dismissal, mend };
