import { type ReactNode, useState } from 'react';
import type { Api } from '../../src/protocol/api.ts';
import { Action } from '../controls.tsx';
import { type Result, useAgents, useRead } from '../data.ts';
import { Card, Empty, Gauge, Table, Tag } from '../parts.tsx';

type Machine = Result<Api['machines']['list']>['machines'][number];
type Agent = Result<Api['agents']['list']>['agents'][number];

const wanting: readonly Agent['availability'][] = ['stopped', 'silent', 'out-of-budget'];
const working: readonly Agent['availability'][] = ['busy', 'waking'];

function MachineCard({ machine: { name, connected, readings, lanesUsed, surfaces } }: { machine: Machine }): ReactNode {
  return (
    <Card title={name} aside={<Tag tone={connected ? 'good' : 'bad'}>{connected ? 'connected' : 'relay away'}</Tag>}>
      {readings && (
        <p className="row">
          <Gauge used={lanesUsed} of={readings.lanes}>{`${lanesUsed} of ${readings.lanes} lanes`}</Gauge>
          <span className="muted">{`${(readings.freeBytes / 1e9).toFixed(1)} GB free · load ${readings.load.toFixed(1)} on ${readings.cores} cores`}</span>
        </p>
      )}
      <Table
        rows={surfaces}
        keyOf={({ surface }) => surface}
        empty={<Empty command="watchbill agent add coder --run claude">It runs no agent yet.</Empty>}
        columns={{
          surface: ({ surface }) => surface,
          launches: ({ obstacle }) => obstacle?.text ?? <Tag tone="good">can launch</Tag>,
          plan: ({ meters }) =>
            meters.map(({ name, usedPercent, resetsAt }) => (
              <div key={name} title={resetsAt ? `Resets ${new Date(resetsAt).toLocaleString()}` : undefined}>
                <Gauge
                  used={usedPercent}
                  of={100}
                >{`${name}: ${Math.max(0, Math.round(100 - usedPercent))}% left`}</Gauge>
              </div>
            )),
        }}
      />
    </Card>
  );
}

export function Agents(): ReactNode {
  const [filter, setFilter] = useState('');
  const agents = useAgents();
  const machines = useRead(['machines'], (api) => api.machines.list())?.machines ?? [];
  const cap = Number(useRead(['policy'], (api) => api.policy.get())?.values['budget.agentTurnsPerDay'] ?? 0);
  const sessions = useRead(['sessions'], (api) => api.sessions.list({ limit: 1_000 }))?.sessions ?? [];
  const troubles = new Map(sessions.flatMap(({ agent, trouble }) => (trouble ? [[agent, trouble]] : [])));
  const rank = ({ name, availability }: Agent): number =>
    troubles.has(name) || wanting.includes(availability) ? 0 : working.includes(availability) ? 1 : 2;
  const shown = agents
    ?.filter(({ name, role, availability }) =>
      `${name} ${role} ${availability}`.toLowerCase().includes(filter.toLowerCase()),
    )
    .sort((a, b) => rank(a) - rank(b));
  return (
    <>
      <Card
        title="Agents"
        aside={
          <input
            type="search"
            aria-label="Filter agents"
            placeholder="Filter"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
        }
      >
        <Table
          rows={shown}
          keyOf={({ name }) => name}
          empty={
            filter ? (
              <Empty>No agent matches.</Empty>
            ) : (
              <Empty command="watchbill agent add coder --run claude --room dev">No agents yet.</Empty>
            )
          }
          columns={{
            agent: ({ name }) => <b>{name}</b>,
            state: ({ availability }) => <Tag>{availability}</Tag>,
            surface: ({ surface, sandbox }) => (
              <span className="row">
                <span className="ref">{surface}</span>
                {sandbox === 'off' && <Tag tone="bad">no sandbox</Tag>}
              </span>
            ),
            'turns today': ({ turnsToday }) => <Gauge used={turnsToday} of={cap}>{`${turnsToday} of ${cap}`}</Gauge>,
            mail: ({ waitingMail }) => waitingMail || null,
            about: ({ name, role }) =>
              troubles.has(name) ? (
                <span className="warn">{troubles.get(name)}</span>
              ) : (
                role && <span className="muted">{role}</span>
              ),
            '': ({ name, availability }) => (
              <span className="row end">
                {(availability === 'busy' || availability === 'silent') && (
                  <Action run={(api) => api.agents.stop({ name })}>Stop</Action>
                )}
                {availability === 'stopped' && <Action run={(api) => api.agents.resume({ name })}>Resume</Action>}
              </span>
            ),
          }}
        />
      </Card>
      <div className="columns">
        {machines.map((machine) => (
          <MachineCard key={machine.name} machine={machine} />
        ))}
      </div>
    </>
  );
}
