import { createElement, Fragment, type ReactNode, useState, useSyncExternalStore } from 'react';
import { formatDuration } from '../src/common/text.ts';
import { href, useRoute } from './data.ts';

export function Card({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <div className="heading">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Empty({ command, children }: { command?: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <p>{children}</p>
      {command && <code>{command}</code>}
    </div>
  );
}

const tones: Readonly<Record<string, readonly string[]>> = {
  good: ['free', 'done', 'served', 'succeeded', 'landed', 'covered', 'applied', 'live'],
  busy: ['busy', 'waking', 'in-progress', 'pending', 'running', 'prepared', 'landing', 'in a turn'],
  warn: [
    'silent',
    'reconnecting',
    'in-review',
    'uncertain',
    'overdue',
    'idle',
    'stale',
    'high',
    'out-of-budget',
    'parked',
  ],
  bad: ['stopped', 'blocked', 'failed', 'exhausted', 'urgent', 'void'],
};

export function Tag({ children: word, tone }: { children: string; tone?: string }): ReactNode {
  return (
    <span className={`tag ${tone ?? Object.keys(tones).find((name) => tones[name]?.includes(word)) ?? ''}`}>
      {word.replaceAll('-', ' ')}
    </span>
  );
}

// An age must grow although its row has not changed.
let nowMs = Date.now();
const tickers = new Set<() => void>();
setInterval(() => {
  nowMs = Date.now();
  for (const tick of tickers) tick();
}, 15_000);

function onTick(tick: () => void): () => void {
  tickers.add(tick);
  return () => tickers.delete(tick);
}

export function Ago({ at }: { at: string }): ReactNode {
  const seconds = (useSyncExternalStore(onTick, () => nowMs) - Date.parse(at)) / 1_000;
  return (
    <time className="muted" dateTime={at} title={new Date(at).toLocaleString()}>
      {seconds < 60 ? 'just now' : `${formatDuration(Math.round(seconds))} ago`}
    </time>
  );
}

export function ItemLink({ item }: { item: string }): ReactNode {
  return (
    <a className="ref" href={href(useRoute().project, 'work', item)}>
      {item}
    </a>
  );
}

/** Watchbill's own words, less the ids that only a command needs, with commands as code and items as links. */
export function Prose({ children: text }: { children: string }): ReactNode {
  const parts = text.replaceAll(/ \((?:ses|msg)_\w+\)/g, '').split(/(`[^`]+`|(?<![\w/-])WB-\d+\b)/);
  return createElement(
    Fragment,
    null,
    ...parts.map((part, index) => {
      if (index % 2 === 0) return part;
      return part.startsWith('`')
        ? createElement('code', null, part.slice(1, -1))
        : createElement(ItemLink, { item: part });
    }),
  );
}

interface TableProps<Row> {
  readonly rows: readonly Row[] | undefined;
  readonly columns: Readonly<Record<string, (row: Row) => ReactNode>>;
  readonly empty: ReactNode;
  keyOf(row: Row): string | number;
}

const rowsAtOnce = 50;

/** On a narrow screen each row becomes a block, with the headings as labels. */
export function Table<Row>({ rows, columns, empty, keyOf }: TableProps<Row>): ReactNode {
  const [shown, setShown] = useState(rowsAtOnce);
  if (!rows) return <p className="empty">Loading…</p>;
  if (rows.length === 0) return empty;
  return (
    <>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr key={keyOf(row)}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading} data-label={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <More left={rows.length - shown} onClick={() => setShown(shown * 4)} />
    </>
  );
}

export function More({
  left,
  onClick,
  label = 'Show more',
}: {
  left: number;
  label?: string;
  onClick(): void;
}): ReactNode {
  return (
    left > 0 && (
      <button type="button" className="more" onClick={onClick}>
        {label} ({left.toLocaleString()} left)
      </button>
    )
  );
}

export function Stats({ values }: { values: Readonly<Record<string, string | number | null | undefined>> }): ReactNode {
  return (
    <dl className="stats">
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value?.toLocaleString() ?? '–'}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Gauge({ used, of, children }: { used: number; of: number; children: ReactNode }): ReactNode {
  return (
    <span className="gauge">
      <i className={used >= of ? 'bad' : used >= of * 0.8 ? 'warn' : 'busy'}>
        <i style={{ width: `${Math.min(1, used / (of || 1)) * 100}%` }} />
      </i>
      {children}
    </span>
  );
}
