import type { ReactNode } from 'react';
import type { Api } from '../../src/protocol/api.ts';
import { Action, Entry } from '../controls.tsx';
import { href, type Result, useAgents, useRead, useRoute } from '../data.ts';
import { Ago, Card, Empty, ItemLink, Tag } from '../parts.tsx';

type Item = Result<Api['items']['accept']>;

export function Situation({ item, withStatus }: { item: Item; withStatus?: boolean }): ReactNode {
  const { status, priority, holder, assignee, frozen, blocked, waitingOn, late, landing } = item;
  return (
    <span className="row">
      {(withStatus || status === 'done' || status === 'cancelled') && <Tag>{status}</Tag>}
      {priority !== 'normal' && <Tag>{priority}</Tag>}
      {frozen && <Tag>frozen</Tag>}
      {blocked && <Tag>blocked</Tag>}
      {late && <Tag>{holder ? 'idle' : 'overdue'}</Tag>}
      {landing && landing.state !== 'withdrawn' && <Tag>{landing.state === 'open' ? 'landing' : landing.state}</Tag>}
      {holder && <span>held by {holder}</span>}
      {assignee && <span>assigned to {assignee}</span>}
      {waitingOn.length > 0 && <span className="muted">after</span>}
      {waitingOn.slice(0, 5).map((ref) => (
        <ItemLink key={ref} item={ref} />
      ))}
    </span>
  );
}

export function ItemActions({ item: { ref, status, frozen, blocked, fence } }: { item: Item }): ReactNode {
  return (
    <span className="row end">
      {status === 'in-review' && (
        <Action isPrimary run={(api) => api.items.accept({ ref })}>
          Accept
        </Action>
      )}
      {blocked && <Action run={(api) => api.items.update({ ref, blocked: null })}>Unblock</Action>}
      {status === 'in-progress' && <Action run={(api) => api.items.release({ ref, fence })}>Release</Action>}
      {status === 'open' && (
        <Action run={(api) => api.items.update({ ref, frozen: !frozen })}>{frozen ? 'Unfreeze' : 'Freeze'}</Action>
      )}
    </span>
  );
}

function Assign({ item: { ref } }: { item: Item }): ReactNode {
  return (
    <>
      <Entry label="Agent" button="Assign" list="agents" send={(api, agent) => api.items.assign({ ref, agent })} />
      <datalist id="agents">
        {useAgents()?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

export function ItemDetail({ reference: ref }: { reference: string }): ReactNode {
  const { project } = useRoute();
  const item = useRead(['item', ref], (api) => api.items.get({ ref }));
  if (!item) return <a href={href(project, 'work')}>← All work</a>;
  const { status, body, blocked, branch, landing, dependencies, documents, notes } = item;
  const isUnderWay = status === 'open' || status === 'in-progress';
  return (
    <>
      <a href={href(project, 'work')}>← All work</a>
      <div className="columns">
        <Card title={`${item.ref} ${item.title}`}>
          <Situation item={item} withStatus />
          {blocked && <blockquote>{blocked}</blockquote>}
          <p className={body ? 'text' : 'muted'}>{body || 'It has no description.'}</p>
          {documents.length > 0 && <p>Documents: {documents.map(({ name }) => name).join(', ')}</p>}
          {dependencies.map((before) => (
            <p key={before.ref}>
              After <ItemLink item={before.ref} /> {before.title} <Tag>{before.status}</Tag>
            </p>
          ))}
          {branch && <code>{branch}</code>}
          {landing?.pullRequest && (
            <p>
              <a href={landing.pullRequest} rel="noreferrer">
                {landing.pullRequest}
              </a>{' '}
              <span className="muted">{landing.readback}</span>
            </p>
          )}
          {status === 'open' && <Assign item={item} />}
          {!isUnderWay && (
            <Entry
              label="What is still wanted"
              button="Send back"
              send={(api, note) => api.items.reopen({ ref, note })}
            />
          )}
          <div className="row">
            <ItemActions item={item} />
            {(isUnderWay || status === 'in-review') && (
              <Action run={async (api) => confirm(`Cancel ${ref}?`) && api.items.cancel({ ref })}>Cancel item</Action>
            )}
          </div>
        </Card>
        <Card title="History">
          {notes.length === 0 && <Empty>Nothing has happened to it yet.</Empty>}
          <ol className="timeline">
            {notes.map(({ at, kind, author, text }) => (
              <li key={`${at} ${text}`}>
                <Ago at={at} /> {kind !== 'event' && <b>{`${author} (${kind}) `}</b>}
                <span className="text">{text}</span>
              </li>
            ))}
          </ol>
          <Entry label="A note" button="Add note" send={(api, text) => api.items.note({ ref, text })} />
        </Card>
      </div>
    </>
  );
}
