import { type ReactNode, useEffect, useState } from 'react';
import { Entry } from '../controls.tsx';
import { href, useRead, useRoute } from '../data.ts';
import { Ago, Card, Empty } from '../parts.tsx';
import { Election } from './election.tsx';

/** A preview may ask a model, so it waits for a pause in the typing. */
const pauseMs = 500;

function Preview({ room, draft }: { room: string; draft: string }): ReactNode {
  const [text, setText] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setText(draft.trim()), pauseMs);
    return () => clearTimeout(timer);
  }, [draft]);
  const preview = useRead(
    ['preview', room, text],
    async (api) => (text ? api.messages.preview({ room, text }).catch(() => null) : null),
    { keepsLast: true, isLive: false },
  );
  const names =
    preview && (preview.woken.length > 6 ? `${preview.woken.length} agents` : preview.woken.join(', ') || 'nobody');
  return (
    <p className="note" aria-live="polite">
      {draft && preview
        ? `Would wake ${names}: ${preview.reason}.`
        : 'One agent answers. Use @name for one in particular, or @all.'}
    </p>
  );
}

/** On a phone it is below the chat, out of sight. */
function showElection(): void {
  document.querySelector('[aria-label=Election]')?.scrollIntoView({ block: 'nearest' });
}

function Chat({
  room,
  agents,
  selected,
}: {
  room: string;
  agents: readonly string[];
  selected: string | undefined;
}): ReactNode {
  const { project } = useRoute();
  const [draft, setDraft] = useState('');
  const messages = useRead(['messages', room], (api) => api.messages.list({ room, limit: 100 }))?.messages;
  const shown = selected ?? messages?.findLast(({ from }) => from === 'person')?.id;
  const members = `${agents.slice(0, 6).join(', ')}${agents.length > 6 ? ` and ${agents.length - 6} more` : ''}`;
  return (
    <div className="columns wide-left">
      <Card title={room} aside={<span className="muted">{members || 'no agents'}</span>}>
        {/* Reversed, so that it stays scrolled to the newest. */}
        <div className="chat" role="log">
          <ol>
            {messages?.map(({ id, author, from, text, at }) => (
              <li key={id} className={`${from}${id === shown ? ' selected' : ''}`}>
                <div className="row">
                  <b>{from === 'system' ? 'Watchbill' : author}</b>
                  <Ago at={at} />
                  {from === 'person' && (
                    <a className="why" href={href(project, 'rooms', room, id)} onClick={showElection}>
                      why
                    </a>
                  )}
                </div>
                <p>{text}</p>
              </li>
            ))}
          </ol>
          {messages?.length === 0 && <Empty>Nothing has been said here. Ask something below.</Empty>}
        </div>
        <Entry
          label={`Message ${room}`}
          button="Send"
          onType={setDraft}
          send={(api, text) => api.messages.post({ room, text })}
        />
        <Preview room={room} draft={draft} />
      </Card>
      {shown && <Election messageId={shown} />}
    </div>
  );
}

export function Rooms(): ReactNode {
  const { project, rest } = useRoute();
  const rooms = useRead(['rooms'], (api) => api.rooms.list({ limit: 1_000 }))?.rooms;
  const room = rooms?.find(({ name }) => name === rest[0]) ?? rooms?.[0];
  if (!rooms) return null;
  if (!room) {
    return (
      <Card title="Rooms">
        <Empty command="watchbill agent add coder --run claude --room dev">
          No rooms yet. Adding an agent to one creates it.
        </Empty>
      </Card>
    );
  }
  return (
    <>
      <nav className="tabs" aria-label="Rooms">
        {rooms.map(({ name }) => (
          <a key={name} href={href(project, 'rooms', name)} aria-current={name === room.name ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <Chat key={room.name} room={room.name} agents={room.agents} selected={rest[1]} />
    </>
  );
}
