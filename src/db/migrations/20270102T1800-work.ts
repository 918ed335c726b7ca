export default `
set local search_path = watchbill;

create domain call_outcome as text check (value in ('succeeded', 'failed', 'denied'));
create domain item_status as text check (value in ('open', 'in-progress', 'in-review', 'done', 'cancelled'));

create table uptime (
  only_row boolean primary key default true check (only_row),
  seen_at timestamptz not null,
  resumed_at timestamptz
);

alter table agents
  add takes_work boolean not null default false,
  add fruitless int not null default 0,
  add benched_until timestamptz,
  add invited boolean not null default false;
create index on agents (id) where takes_work and removed_at is null;

alter table sessions
  add progress_at timestamptz not null default now(),
  add parked_at timestamptz,
  add parked_for text check ((parked_for is null) = (parked_at is null)),
  add parked_on_item_id int,
  add yielded text check (yielded in ('waiting', 'woken')),
  add wait_lapsed boolean not null default false;
create index on sessions (parked_on_item_id) where parked_on_item_id is not null;

create table tool_calls (
  session_id text not null,
  call_id text not null,
  name text not null,
  summary text not null,
  started_at timestamptz not null,
  expected_until timestamptz,
  ended_at timestamptz,
  outcome call_outcome,
  primary key (session_id, call_id)
);
create index on tool_calls (session_id) where ended_at is null;
create index on tool_calls (started_at);

create table documents (
  id int generated always as identity primary key,
  project_id int not null references projects,
  name text not null,
  name_key text not null,
  body text not null,
  changed_at timestamptz not null,
  unique (project_id, name_key)
);

create table items (
  id int generated always as identity primary key,
  project_id int not null,
  title text not null,
  body text not null,
  priority smallint not null,
  accept text,
  document_ids int[] not null,
  status item_status not null default 'open',
  frozen boolean not null default false,
  blocked_by text,
  waiting_on int not null default 0,
  unblocks int not null default 0,
  fence int not null default 0,
  holder_agent_id int check ((holder_agent_id is not null) = (status = 'in-progress')),
  holder_session_id text check ((holder_session_id is null) = (holder_agent_id is null)),
  assignee_id int,
  assigned_by_hand boolean not null default false,
  invitation_id text check (invitation_id is null or (assignee_id is not null and status = 'open')),
  tried_by int[] not null default '{}',
  created_by text not null,
  created_at timestamptz not null,
  changed_at timestamptz not null
);
create index runnable_items on items (project_id, priority desc, unblocks desc, id)
  where status = 'open' and not frozen and blocked_by is null and waiting_on = 0;
create index on items (project_id, id) where status not in ('done', 'cancelled');
create index on items (project_id, changed_at) where status in ('done', 'cancelled');
create index on items (lower(title));
create index on items (holder_agent_id) where holder_agent_id is not null;
create index on items (assignee_id) where assignee_id is not null;

create table dependencies (
  item_id int not null references items,
  on_id int not null references items check (on_id <> item_id),
  primary key (item_id, on_id)
);
create index on dependencies (on_id);

create table notes (
  item_id int not null references items,
  id bigint generated always as identity,
  kind text not null check (kind in ('note', 'outcome', 'blocked', 'answer', 'event')),
  author text not null,
  text text not null,
  created_at timestamptz not null,
  primary key (item_id, id)
);

alter table messages add item_id int;
create index on messages (item_id) where item_id is not null;

create table seats (
  project_id int not null references projects,
  document_id int references documents,
  agent_id int not null references agents,
  session_id text not null references sessions,
  taken_at timestamptz not null,
  unique nulls not distinct (project_id, document_id)
);
create index on seats (agent_id);

create table steering_mail (
  message_id text collate "C" primary key references messages,
  project_id int not null,
  document_ids int[] not null,
  session_id text,
  carrier_id text collate "C" check ((carrier_id is null) = (session_id is null)),
  created_at timestamptz not null
);
create index on steering_mail (session_id);

create table obligations (
  id int generated always as identity primary key,
  project_id int not null references projects,
  kind text not null,
  subject text not null,
  status text not null default 'pending' check (status in ('pending', 'resolved')),
  revision int not null default 1,
  evidence jsonb not null,
  item_ids int[] not null,
  agent_id int,
  session_id text,
  due_at timestamptz not null,
  created_at timestamptz not null,
  resolved_at timestamptz check ((resolved_at is null) = (status = 'pending')),
  resolution text
);
create unique index on obligations (kind, subject) where status = 'pending';
create index on obligations (project_id, due_at, id) where status = 'pending';
create index on obligations (project_id, id) where status = 'pending';
create index on obligations using gin (item_ids) with (fastupdate = off) where status = 'pending';

create table notices (
  id int generated always as identity primary key,
  project_id int not null references projects,
  kind text not null check (kind in ('outcome', 'attention')),
  cause text not null,
  text text not null,
  once_key text,
  item_id int,
  asker_agent_id int,
  asker_session_id text,
  message_id text,
  obligation_id int,
  awaits_answer boolean not null,
  answer text,
  created_at timestamptz not null,
  delivered_at timestamptz,
  read_at timestamptz,
  unique (project_id, once_key)
);
create index on notices (id) where read_at is null or awaits_answer;
create index on notices (id) where read_at is null and delivered_at is null;
create index on notices (item_id) where item_id is not null;
create index on notices (obligation_id) where awaits_answer;

create table channels (
  id text primary key,
  project_id int references projects,
  target jsonb not null,
  kinds text[] not null,
  quiet_hours text,
  time_zone text not null,
  held_until timestamptz,
  failures int not null default 0,
  failing_since timestamptz,
  last_error text,
  created_at timestamptz not null
);

create table deliveries (
  id text collate "C" primary key,
  place bigint generated always as identity,
  channel_id text not null,
  notice_ids int[] not null,
  state text not null default 'pending' check (state in ('pending', 'dead')),
  in_doubt boolean not null default false,
  error text,
  queued_at timestamptz not null
);
create index on deliveries (channel_id, state, place);
`;
