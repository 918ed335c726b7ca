import { type ReactNode, useState } from 'react';
import type { Api } from '../../src/protocol/api.ts';
import { Entry } from '../controls.tsx';
import { href, type Result, useRead, useRoute, useStatus } from '../data.ts';
import { Ago, Card, Empty, ItemLink, More, Table } from '../parts.tsx';
import { ItemActions, ItemDetail, Situation } from './item.tsx';

type Item = Result<Api['items']['accept']>;

function Items({ rows, empty }: { rows: readonly Item[] | undefined; empty: ReactNode }): ReactNode {
  const { project } = useRoute();
  return (
    <div className="items">
      <Table
        rows={rows}
        keyOf={({ ref }) => ref}
        empty={empty}
        columns={{
          item: ({ ref }) => <ItemLink item={ref} />,
          title: ({ ref, title }) => (
            <a className="plain" href={href(project, 'work', ref)} tabIndex={-1}>
              {title}
            </a>
          ),
          state: (item) => <Situation item={item} />,
          changed: ({ changedAt }) => <Ago at={changedAt} />,
          '': (item) => <ItemActions item={item} />,
        }}
      />
    </div>
  );
}

function Column({
  status,
  title,
  empty,
}: {
  status: 'open' | 'in-progress' | 'in-review';
  title: string;
  empty: ReactNode;
}): ReactNode {
  const [cursors, setCursors] = useState<readonly string[]>(['']);
  const page = useRead(
    ['items', status, cursors.at(-1)],
    (api) => api.items.list({ status, limit: 50, after: cursors.at(-1) }),
    { keepsLast: true },
  );
  const count = useStatus()?.items[status] ?? 0;
  const back = (
    <button type="button" onClick={() => setCursors([''])}>
      Back to the first
    </button>
  );
  return (
    <Card title={title} aside={cursors.length > 1 ? back : <span className="muted">{count.toLocaleString()}</span>}>
      <Items rows={page?.items} empty={empty} />
      <More
        label="Next page"
        left={page?.next ? count - cursors.length * 50 : 0}
        onClick={() => setCursors([...cursors, page?.next ?? ''])}
      />
    </Card>
  );
}

function Finished(): ReactNode {
  return (
    <Card title="Finished in the last day">
      <Items
        rows={useRead(['recap'], (api) => api.recap.get())?.finished}
        empty={<Empty>Nothing has finished.</Empty>}
      />
    </Card>
  );
}

export function Work(): ReactNode {
  const [ref] = useRoute().rest;
  if (ref) return <ItemDetail key={ref} reference={ref} />;
  return (
    <>
      <Entry label="The title of a new item" button="Add" send={(api, title) => api.items.create({ title })} />
      <Column status="in-review" title="In review" empty={<Empty>Nothing waits to be accepted.</Empty>} />
      <Column
        status="in-progress"
        title="In progress"
        empty={<Empty command="watchbill agent set NAME --takes-work">No agent holds an item.</Empty>}
      />
      <Column
        status="open"
        title="Open"
        empty={<Empty command="watchbill item add --from backlog.md">The backlog is empty.</Empty>}
      />
      <Finished />
    </>
  );
}
