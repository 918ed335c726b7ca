import { type ReactNode, useState } from 'react';
import { formatCount } from '../../src/common/text.ts';
import type { Api } from '../../src/protocol/api.ts';
import { Action, Entry } from '../controls.tsx';
import { href, type Result, useRead, useRoute, useStatus } from '../data.ts';
import { Ago, Card, More, Prose, Tag } from '../parts.tsx';

type Finding = Result<Api['report']['get']>['findings'][number];
type Notice = Result<Api['notices']['list']>['notices'][number];

interface Wanted {
  readonly findings: readonly Finding[];
  readonly questions: readonly Notice[];
  /** The other projects that have a question open. */
  readonly elsewhere: readonly string[];
  readonly inReview: number;
  readonly count: number;
}

export function useNeeds(): Wanted | undefined {
  const { project } = useRoute();
  // Read together, so that a finding and the question about it come and go as one.
  const read = useRead(['needs'], async (api) => {
    const [report, { notices }] = await Promise.all([
      api.report.get(),
      api.notices.list({ project: undefined, questions: true, limit: 1_000 }),
    ]);
    const findings = report.findings.filter(({ actionable }) => actionable);
    const repeats = new Set(
      report.findings.map(({ actionable, dismissed, notice }) => (actionable || dismissed) && notice),
    );
    return {
      findings,
      questions: notices.filter((notice) => notice.project === project && !repeats.has(notice.id)),
      elsewhere: [...new Set(notices.map((notice) => notice.project))].filter((name) => name !== project),
    };
  });
  const status = useStatus();
  if (!read || !status) return undefined;
  const inReview = status.items['in-review'] ?? 0;
  const count = read.findings.length + read.questions.length + read.elsewhere.length + Number(inReview > 0);
  return { ...read, inReview, count };
}

function Need({ tag, since, children }: { tag: ReactNode; since?: string; children: ReactNode }): ReactNode {
  return (
    <li className="need">
      <div className="kind">
        {tag}
        {since && <Ago at={since} />}
      </div>
      {children}
    </li>
  );
}

function FindingRow({ finding: { id, kind, text, since, remedy, mendable } }: { finding: Finding }): ReactNode {
  const isDismissal = remedy.startsWith('watchbill report dismiss ');
  return (
    <Need tag={<Tag tone="bad">{kind}</Tag>} since={since}>
      <div>
        <p>
          <Prose>{text}</Prose>
        </p>
        {!isDismissal && (
          <p className="note">
            {mendable ? 'Remedy: ' : 'Run it yourself: '}
            <code>{remedy}</code>
          </p>
        )}
      </div>
      <div className="row end">
        {mendable && !isDismissal && (
          <Action isPrimary run={(api) => api.report.mend({ id })}>
            Apply remedy
          </Action>
        )}
        <Action run={(api) => api.report.dismiss({ id })}>Dismiss</Action>
      </div>
    </Need>
  );
}

function ApprovalControls({ id }: { id: number }): ReactNode {
  return (
    <>
      <span className="row">
        <Action run={(api) => api.approvals.decide({ id, decision: 'once' })}>Allow once</Action>
        <Action run={(api) => api.approvals.decide({ id, decision: 'always' })}>Always</Action>
        <Action run={(api) => api.approvals.decide({ id, decision: 'deny' })}>Deny</Action>
      </span>
      <Entry
        label="Or deny with a reason"
        button="Send"
        send={(api, reason) => api.approvals.decide({ id, decision: 'deny', reason })}
      />
    </>
  );
}

function QuestionRow({ notice: { id, text, at, approval } }: { notice: Notice }): ReactNode {
  const open = useRead(['approvals'], (api) => api.approvals.list({ project: undefined, limit: 1_000 }))?.approvals;
  const isDecision = open?.some((entry) => entry.id === approval && entry.kind !== 'question');
  return (
    <Need tag={<Tag tone="warn">{isDecision ? 'approval' : 'question'}</Tag>} since={at}>
      <div className="question">
        <p>{approval === null ? <Prose>{text}</Prose> : text}</p>
        {isDecision && approval !== null ? (
          <ApprovalControls id={approval} />
        ) : (
          <Entry label="Your answer" button="Answer" send={(api, answer) => api.notices.answer({ id, text: answer })} />
        )}
      </div>
    </Need>
  );
}

export function Needs(): ReactNode {
  const { project } = useRoute();
  const needs = useNeeds();
  const [shown, setShown] = useState(6);
  if (!needs) return <Card title="Needs you">{<p className="empty">Loading…</p>}</Card>;
  const { findings, questions, elsewhere, inReview, count } = needs;
  return (
    <section className={`card needs ${count > 0 ? 'some' : 'none'}`} aria-label="Needs you">
      <h2>
        {count > 0 ? `${formatCount(count, 'thing')} ${count === 1 ? 'needs' : 'need'} you` : 'Nothing needs you'}
      </h2>
      <ul className="list">
        {questions.slice(0, shown).map((notice) => (
          <QuestionRow key={notice.id} notice={notice} />
        ))}
        {findings.slice(0, shown).map((finding) => (
          <FindingRow key={finding.id} finding={finding} />
        ))}
        {inReview > 0 && (
          <Need tag={<Tag>in-review</Tag>}>
            <a href={href(project, 'work')}>{formatCount(inReview, 'item')} to accept or send back</a>
          </Need>
        )}
        {elsewhere.map((name) => (
          <Need key={name} tag={<Tag tone="warn">other project</Tag>}>
            <a href={href(name)}>{name} has a question for you</a>
          </Need>
        ))}
      </ul>
      <More
        left={Math.max(0, questions.length - shown) + Math.max(0, findings.length - shown)}
        onClick={() => setShown(shown * 4)}
      />
    </section>
  );
}
