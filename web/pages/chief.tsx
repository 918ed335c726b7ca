import type { ReactNode } from 'react';
import { formatDuration, toSingleLine } from '../../src/common/text.ts';
import { useRead } from '../data.ts';
import { Ago, Card, Empty, ItemLink, Prose, Stats, Table, Tag } from '../parts.tsx';

/** The Overview has the remedy, and a current one. */
function gist(text: string): string {
  return toSingleLine(text.replace(/ To mend it: .*/s, ''), 300);
}

function Summary(): ReactNode {
  const chief = useRead(['chief'], (api) => api.chief.get());
  if (!chief) return null;
  const { brain, agent, waitingFor, figures } = chief;
  const median = figures.closureSecondsMedian;
  return (
    <div className="columns even">
      <Card
        title="Activity in the last day"
        aside={<span className="muted">{`${agent ?? brain} · waits for ${waitingFor}`}</span>}
      >
        <Stats
          values={{
            runs: figures.runs,
            failed: figures.failedRuns,
            'unknown outcomes': figures.unknownOutcomes,
            'delivery retries': figures.deliveryRetries,
          }}
        />
      </Card>
      <Card title="Effect">
        <Stats
          values={{
            'runs that changed work':
              figures.runs > 0 ? `${Math.round((figures.runsWithEffect / figures.runs) * 100)}%` : null,
            resolved: figures.resolved,
            'median to close': median === null ? null : formatDuration(median),
            'your repairs': figures.ownerRepairs,
          }}
        />
      </Card>
    </div>
  );
}

export function Chief(): ReactNode {
  return (
    <>
      <Summary />
      <Card title="Obligations">
        <Table
          rows={useRead(['obligations'], (api) => api.obligations.list({ pending: true }))?.obligations}
          keyOf={({ id }) => id}
          empty={<Empty>Nothing waits for a decision.</Empty>}
          columns={{
            id: ({ id }) => `#${id}`,
            kind: ({ kind }) => <Tag tone="">{kind}</Tag>,
            items: ({ items }) => (
              <span className="row">
                {items.slice(0, 4).map((ref) => (
                  <ItemLink key={ref} item={ref} />
                ))}
              </span>
            ),
            opened: ({ createdAt }) => <Ago at={createdAt} />,
            next: ({ dueAt, reason }) =>
              dueAt === null ? (
                <b>you</b>
              ) : (
                <span className="ref" title={reason}>
                  the chief
                </span>
              ),
            evidence: ({ evidence }) => <Prose>{gist(evidence.at(-1)?.text ?? '')}</Prose>,
          }}
        />
      </Card>
      <Card title="Runs">
        <Table
          rows={useRead(['runs'], (api) => api.chief.runs({ limit: 50 }))?.runs}
          keyOf={({ id }) => id}
          empty={
            <Empty command="watchbill chief set --agent NAME">
              It has not run yet. The built-in rules run only when something is stuck; an agent also reviews outcomes.
            </Empty>
          }
          columns={{
            run: ({ id }) => id,
            began: ({ startedAt }) => <Ago at={startedAt} />,
            brain: ({ brain }) => <span className="ref">{brain}</span>,
            state: ({ state, effect }) => (
              <Tag tone={effect ? 'good' : state === 'succeeded' ? '' : undefined}>
                {effect ? 'changed work' : state === 'succeeded' ? 'no effect' : state}
              </Tag>
            ),
            decisions: ({ decisions, error }) =>
              error ??
              decisions.map(({ obligation, action, note, result }) => (
                <div key={`${obligation} ${action}`}>
                  <b>{action}</b> #{obligation} {result !== 'applied' && <Tag>{result}</Tag>}{' '}
                  <span className="muted">
                    <Prose>{gist(note)}</Prose>
                  </span>
                </div>
              )),
          }}
        />
      </Card>
    </>
  );
}
