import { type ReactNode, useState } from 'react';
import { Action } from '../controls.tsx';
import { useRead } from '../data.ts';
import { Ago, Card, Empty, ItemLink, Table, Tag } from '../parts.tsx';

export function Topics(): ReactNode {
  const [hidesCovered, setHidesCovered] = useState(false);
  const topics = useRead(
    ['topics', hidesCovered],
    (api) => api.topics.list({ covered: hidesCovered ? false : undefined, limit: 1_000 }),
    { keepsLast: true },
  )?.topics;
  const filter = (
    <label className="row">
      <input type="checkbox" checked={hidesCovered} onChange={({ target }) => setHidesCovered(target.checked)} /> Hide
      covered
    </label>
  );
  return (
    <Card title="Topics" aside={filter}>
      <Table
        rows={topics}
        keyOf={({ name }) => name}
        empty={<Empty command="watchbill topics record found.txt">No topics yet. End a discovery run with:</Empty>}
        columns={{
          topic: ({ name, sameAs }) => (
            <>
              {name} {sameAs && <span className="muted">(same as {sameAs})</span>}
            </>
          ),
          times: ({ times }) => times,
          last: ({ lastSurfacedAt }) => <Ago at={lastSurfacedAt} />,
          state: ({ covered, item }) => (
            <span className="row">
              {covered && <Tag>covered</Tag>}
              {item && <ItemLink item={item} />}
            </span>
          ),
          '': ({ name, covered, item }) => (
            <span className="row end">
              {!item && !covered && <Action run={(api) => api.topics.promote({ name })}>Promote</Action>}
              <Action run={(api) => api.topics[covered ? 'uncover' : 'cover']({ name })}>
                {covered ? 'Uncover' : 'Cover'}
              </Action>
            </span>
          ),
        }}
      />
    </Card>
  );
}
