export default `
set local search_path = watchbill;

create domain session_purpose as text check (value in ('chief', 'item'));
alter table sessions add purpose session_purpose;

alter table obligations
  add heard text not null default 'nothing' check (heard in ('nothing', 'told', 'asked')),
  add reason text not null default 'new evidence',
  add history jsonb not null default '[]';
create index on obligations (project_id, due_at, id) where status = 'pending' and heard = 'nothing';
create index on obligations (project_id, resolved_at) where status = 'resolved';

create table chiefs (
  project_id int primary key references projects,
  brain text not null check (brain in ('rules', 'model', 'agent', 'off')),
  agent_id int references agents check ((agent_id is not null) = (brain = 'agent')),
  authority text[] not null,
  generation int not null,
  wakes int not null,
  session_id text,
  failed_runs int not null,
  idle_runs int not null
);

create table chief_runs (
  id int generated always as identity primary key,
  project_id int not null references projects,
  generation int not null,
  brain text not null check (brain in ('rules', 'model', 'agent', 'owner')),
  state text not null check (state in ('prepared', 'running', 'uncertain', 'succeeded', 'failed', 'superseded')),
  offers jsonb not null,
  verdicts jsonb not null default '[]',
  effect boolean not null default false,
  was_uncertain boolean not null default false,
  error text,
  message_id text,
  started_at timestamptz not null,
  deadline_at timestamptz not null,
  ended_at timestamptz check ((ended_at is null) = (state in ('prepared', 'running', 'uncertain')))
);
create unique index one_active_run_race on chief_runs (project_id) where ended_at is null;
create index on chief_runs (project_id, started_at);
`;
