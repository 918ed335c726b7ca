import type { ReactNode } from 'react';
import { formatDuration } from '../../src/common/text.ts';
import { Action } from '../controls.tsx';
import { useRead, useStatus } from '../data.ts';
import { Ago, Card, Empty, Gauge, Prose, Stats, Table } from '../parts.tsx';
import { Needs } from './needs.tsx';

function Fleet(): ReactNode {
  const status = useStatus();
  if (!status) return null;
  const { agents, items, turnsToday, turnsPerDay } = status;
  return (
    <Card
      title="Fleet"
      aside={<Gauge used={turnsToday} of={turnsPerDay}>{`${turnsToday} of ${turnsPerDay} turns today`}</Gauge>}
    >
      {Object.keys(agents).length === 0 ? (
        <Empty command="watchbill agent add coder --run claude --room dev">No agents yet.</Empty>
      ) : (
        <Stats
          values={Object.fromEntries(
            Object.entries(agents)
              .sort()
              .map(([state, count]) => [state.replaceAll('-', ' '), count]),
          )}
        />
      )}
      <Stats
        values={{
          'open items': items.open ?? 0,
          'in progress': items['in-progress'] ?? 0,
          'in review': items['in-review'] ?? 0,
        }}
      />
    </Card>
  );
}

function News(): ReactNode {
  const news = useRead(['inbox'], (api) => api.notices.list({ news: true, limit: 1_000 }))?.notices ?? [];
  const hints = useStatus()?.hints ?? [];
  const markRead = <Action run={(api) => api.notices.read({ ids: news.map(({ id }) => id) })}>Mark read</Action>;
  return (
    <Card title="Unread notices" aside={news.length > 0 && markRead}>
      <Table
        rows={news}
        keyOf={({ id }) => id}
        empty={<Empty>There are none.</Empty>}
        columns={{ when: ({ at }) => <Ago at={at} />, notice: ({ text }) => <Prose>{text}</Prose> }}
      />
      {hints.map((hint) => (
        <p key={hint} className="note">
          <Prose>{hint}</Prose>
        </p>
      ))}
    </Card>
  );
}

export function Overview(): ReactNode {
  return (
    <>
      <Needs />
      <div className="columns">
        <Card title="Queues">
          <Table
            rows={useStatus()?.queues.filter(({ pending }) => pending > 0)}
            keyOf={({ name }) => name}
            empty={<Empty>Every queue is empty.</Empty>}
            columns={{
              queue: ({ name }) => name,
              waiting: ({ pending }) => pending.toLocaleString(),
              oldest: ({ oldestSeconds }) => formatDuration(Math.round(oldestSeconds ?? 0)),
              'drained by': ({ drainer }) => <span className="muted">{drainer}</span>,
            }}
          />
        </Card>
        <Fleet />
      </div>
      <News />
    </>
  );
}
