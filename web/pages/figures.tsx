import type { ReactNode } from 'react';
import { formatDuration } from '../../src/common/text.ts';
import { useRead } from '../data.ts';
import { Card, Empty, Stats } from '../parts.tsx';

const compact = new Intl.NumberFormat('en', { notation: 'compact' }).format;
const weekday = new Intl.DateTimeFormat('en', { weekday: 'short', timeZone: 'UTC' }).format;

interface BarsProps {
  readonly bars: readonly (readonly [label: string, value: number])[];
  readonly format?: (value: number) => string;
  readonly empty: string;
}

/** Each bar has its value as text, so it reads without being seen. */
function Bars({ bars, format = compact, empty }: BarsProps): ReactNode {
  const most = Math.max(...bars.map(([, value]) => value));
  if (!(most > 0)) return <Empty>{empty}</Empty>;
  return (
    <ol className="bars">
      {bars.map(([label, value]) => (
        <li key={label}>
          <span className="muted">{label}</span>
          <i style={{ height: `${(value / most) * 7}rem` }} />
          <span>{value > 0 && format(value)}</span>
        </li>
      ))}
    </ol>
  );
}

function Turns(): ReactNode {
  const figures = useRead(['figures'], (api) => api.elections.figures());
  return (['unaddressed', 'addressed'] as const).map((kind) => {
    if (!figures) return null;
    const { messages, turns, silentWakeShare, secondsToAnswer } = figures[kind];
    return (
      <Card key={kind} title={`Turns per ${kind} message`} aside={<span className="muted">last day</span>}>
        <Bars
          bars={['0', '1', '2', '3-5', '6+'].map((bucket) => [bucket, turns.histogram[bucket] ?? 0])}
          empty="No such message in the last day."
        />
        {messages > 0 && (
          <Stats
            values={{
              messages,
              'mean turns': turns.mean?.toFixed(2),
              'wakes for nothing': silentWakeShare === null ? null : `${Math.round(silentWakeShare * 100)}%`,
              'median to answer': secondsToAnswer.median === null ? null : formatDuration(secondsToAnswer.median),
            }}
          />
        )}
      </Card>
    );
  });
}

export function Figures(): ReactNode {
  const days = useRead(['history'], (api) => api.history.get({ days: 7 }))?.days ?? [];
  const by = (value: (day: (typeof days)[number]) => number): BarsProps['bars'] =>
    days.map((day) => [weekday(new Date(day.day)), value(day)]);
  const dollars = days.reduce((sum, day) => sum + day.dollars, 0);
  return (
    <div className="columns even">
      <Turns />
      <Card title="Turns a day">
        <Bars bars={by(({ turns }) => turns)} empty="No agent has been woken this week." />
      </Card>
      <Card title="Tokens a day" aside={dollars > 0 && <span className="muted">${dollars.toFixed(2)} reported</span>}>
        <Bars bars={by(({ tokens }) => tokens)} empty="Agents that the relay launches report their tokens here." />
      </Card>
      <Card title="Median time to close an obligation">
        <Bars
          bars={by(({ closureSecondsMedian }) => closureSecondsMedian ?? 0)}
          format={formatDuration}
          empty="No obligation has been resolved this week."
        />
      </Card>
    </div>
  );
}
