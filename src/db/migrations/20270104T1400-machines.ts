export default `
set local search_path = watchbill;

create table machines (
  id int generated always as identity primary key,
  name text not null,
  name_key text not null unique,
  readings jsonb,
  seen_at timestamptz,
  removed_at timestamptz
);

create table machine_surfaces (
  machine_id int not null references machines,
  surface text not null,
  disabled_for text,
  exhausted_until timestamptz,
  meters jsonb not null default '[]',
  primary key (machine_id, surface)
);

create table lanes (
  session_id text primary key references sessions,
  machine_id int not null references machines
);
create index on lanes (machine_id);

alter table agents
  add surface text not null default 'api',
  add machine_id int references machines,
  add per_item boolean not null default false,
  add tokens bigint not null default 0,
  add dollars double precision not null default 0;
create index on agents (machine_id) where machine_id is not null;

alter table project_turns
  add tokens bigint not null default 0,
  add dollars double precision not null default 0;
alter table model_usage add dollars double precision not null default 0;

alter table tokens
  drop constraint tokens_kind_check,
  add check (kind in ('owner', 'chat', 'agent', 'machine')),
  add machine_id int references machines check ((machine_id is not null) = (kind = 'machine')),
  add session_id text;
create index on tokens (session_id) where session_id is not null;

alter table sessions
  add item_id int,
  add native_id text,
  add served jsonb,
  add requested jsonb,
  add running_wake_id text,
  add halt boolean not null default false,
  add gone_at timestamptz,
  add stop jsonb,
  add stop_count int not null default 0,
  add friction jsonb,
  add hook_wake_id text,
  add usage jsonb;

create table launches (
  id text collate "C" primary key,
  project_id int not null,
  agent_id int not null references agents,
  machine_id int not null references machines,
  session_id text not null references sessions,
  state text not null check (state in (
    'queued', 'assigned', 'launching', 'awaiting-registration',
    'succeeded', 'failed', 'expired', 'cancelled', 'outcome-unknown'
  )),
  reason text,
  created_at timestamptz not null,
  deadline_at timestamptz not null,
  closed_at timestamptz check ((closed_at is null) = (state in ('queued', 'assigned', 'launching', 'awaiting-registration')))
);
create unique index on launches (session_id) where closed_at is null;
create index on launches (session_id);

create table evidence (
  session_id text not null,
  wake_id text not null,
  ending text not null,
  exit_code int,
  lines text[] not null,
  ended_at timestamptz not null,
  primary key (session_id, wake_id)
);
create index on evidence (ended_at);
`;
