import { useIsFetching, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect, useSyncExternalStore } from 'react';
import type { WatchbillError } from '../src/common/errors.ts';
import { signOut } from './connection.ts';
import { Action } from './controls.tsx';
import { href, useRead, useRoute, useStatus } from './data.ts';
import { Agents } from './pages/agents.tsx';
import { Chief } from './pages/chief.tsx';
import { Figures } from './pages/figures.tsx';
import { useNeeds } from './pages/needs.tsx';
import { Overview } from './pages/overview.tsx';
import { Rooms } from './pages/rooms.tsx';
import { Topics } from './pages/topics.tsx';
import { Work } from './pages/work.tsx';
import { Prose } from './parts.tsx';

const pages: Readonly<Record<string, readonly [string, () => ReactNode]>> = {
  overview: ['Overview', Overview],
  rooms: ['Rooms', Rooms],
  work: ['Work', Work],
  agents: ['Agents', Agents],
  chief: ['Chief', Chief],
  topics: ['Topics', Topics],
  figures: ['Figures', Figures],
};

/** Why something on the page could not be read, if it could not. */
function useFailure(): WatchbillError | null {
  const cache = useQueryClient().getQueryCache();
  return useSyncExternalStore(
    (listener) => cache.subscribe(listener),
    () =>
      (cache.findAll({ type: 'active' }).find(({ state }) => state.error)?.state.error as WatchbillError | undefined) ??
      null,
  );
}

function Banner(): ReactNode {
  const failure = useFailure();
  const status = useStatus();
  const isAway = failure?.code === 'server_unreachable';
  const text = isAway
    ? 'The server is away. This page shows what it last knew, and will catch up by itself.'
    : (failure?.message ?? status?.faults.join(' '));
  return (
    <div role="status">
      {text && (
        <p className="banner bad">
          <Prose>{text}</Prose>
        </p>
      )}
      {status?.paused && <p className="banner">This project is paused. No agent is woken until you resume it.</p>}
    </div>
  );
}

function Main({ children }: { children: ReactNode }): ReactNode {
  const firstReads = useIsFetching({ predicate: ({ state }) => state.data === undefined });
  return <main aria-busy={firstReads > 0}>{children}</main>;
}

export function Gate({ refusal }: { refusal: string | undefined }): ReactNode {
  return (
    <main className="gate">
      <h1>Watchbill</h1>
      <p>{refusal ? <Prose>{refusal}</Prose> : 'Sign in with a one-time link. This command makes one:'}</p>
      {!refusal && <code>watchbill open</code>}
    </main>
  );
}

export function App(): ReactNode {
  const { project, page } = useRoute();
  const [title, Page] = (Object.hasOwn(pages, page) && pages[page]) || ['Overview', Overview];
  const projects = useRead(['projects'], (api) => api.projects.list({ project: undefined }))?.projects ?? [];
  const paused = useStatus()?.paused;
  const needs = useNeeds()?.count ?? 0;
  useEffect(() => {
    document.title = `${needs > 0 ? `(${needs}) ` : ''}${title} · Watchbill`;
  }, [needs, title]);

  return (
    <>
      <header>
        <strong>Watchbill</strong>
        <nav aria-label="Pages">
          {Object.entries(pages).map(([name, [label]]) => (
            <a key={name} href={href(project, name)} aria-current={label === title ? 'page' : undefined}>
              {label}
              {name === 'overview' && needs > 0 && <span className="count">{needs}</span>}
            </a>
          ))}
        </nav>
        <div className="row">
          {projects.length > 1 && (
            <select
              aria-label="Project"
              value={project}
              onChange={({ target }) => location.assign(href(target.value, page))}
            >
              {projects.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          )}
          <Action run={(api) => (paused ? api.projects.resume() : api.projects.pause())}>
            {paused ? 'Resume' : 'Pause'}
          </Action>
        </div>
      </header>
      <Banner />
      <Main>
        <h1 className="unseen">{title}</h1>
        <Page key={project} />
      </Main>
      <footer>
        <Action run={signOut}>Sign out</Action>
      </footer>
    </>
  );
}
