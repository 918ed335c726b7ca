// Projects, agents and rooms are never deleted, so the busy tables refer to them without foreign keys, whose
// checks would lock those few rows in every transaction. Their sets of words are domains, because PostgreSQL parses a
// table's own checks again for each statement.
export default `
set local search_path = watchbill;

create domain session_state as text check (value in ('live', 'parked', 'ended', 'terminated'));
create domain turn_outcome as text check (value in ('reply', 'pass', 'ended', 'error', 'deadline', 'stopped'));
create domain room_routing as text check (value in ('one-of-us', 'each'));
create domain room_catch_up as text check (value in ('backlog', 'wake'));
create domain author_kind as text check (value in ('person', 'agent', 'system'));
create domain route as text check (value in ('me', 'one-of-us', 'each'));
create domain receipt_state as text check (value in ('pending', 'injected', 'acknowledged', 'expired', 'cancelled'));
create domain election_state as text check (value in ('pending', 'served', 'exhausted'));

create table workflow_outbox (
  kind text not null,
  subject text not null,
  version int not null default 1,
  labels jsonb not null,
  unstarted boolean not null,
  finished boolean not null,
  claimed_until timestamptz,
  created_at timestamptz not null,
  primary key (kind, subject)
);
create index on workflow_outbox (created_at);

create table idempotency_keys (
  id bytea primary key,
  body_hash bytea not null,
  result json not null,
  created_at timestamptz not null
);
create index on idempotency_keys (created_at);

create table projects (
  id int generated always as identity primary key,
  name text not null,
  name_key text not null unique,
  policy jsonb not null default '{}',
  paused boolean not null default false
);
insert into projects (name, name_key) values ('default', 'default');

create table project_turns (
  project_id int not null,
  day int not null,
  turns int not null,
  cap int not null,
  primary key (project_id, day),
  constraint project_turns_race check (turns <= cap)
);

create table model_usage (
  project_id int not null references projects,
  day int not null,
  purpose text not null,
  model text not null,
  calls int not null,
  input_tokens bigint not null,
  output_tokens bigint not null,
  primary key (project_id, day, purpose, model)
);

create table agents (
  id int generated always as identity primary key,
  name text not null,
  name_key text not null,
  role text not null,
  project_ids int[] not null check (cardinality(project_ids) > 0),
  webhook_url text,
  webhook_secret text,
  stream_hosts int[] not null default '{}',
  stream_dropped_at timestamptz,
  turn_day int not null default 0,
  turns int not null default 0,
  chain_id text,
  chain_joined_at timestamptz,
  look_at timestamptz,
  removed_at timestamptz,
  check ((webhook_url is null) = (webhook_secret is null))
) with (fillfactor = 50);
create unique index on agents (name_key) where removed_at is null;

create table tokens (
  id text primary key,
  hash bytea not null unique,
  kind text not null check (kind in ('owner', 'chat', 'agent')),
  label text not null,
  agent_id int references agents check ((agent_id is not null) = (kind = 'agent')),
  project_id int references projects check ((project_id is not null) = (kind = 'chat')),
  created_at timestamptz not null,
  revoked_at timestamptz
);

create table sessions (
  id text primary key,
  agent_id int not null references agents,
  surface text not null,
  is_default boolean not null,
  state session_state not null default 'live',
  started_at timestamptz not null,
  active_at timestamptz not null,
  woken_at timestamptz,
  turn_started_at timestamptz,
  turn_ends_at timestamptz check ((turn_ends_at is null) = (turn_started_at is null)),
  turn_message_ids text[] not null default '{}',
  ended_at timestamptz check ((ended_at is null) = (state in ('live', 'parked')))
) with (fillfactor = 50);
create index on sessions (agent_id) where ended_at is null;
create unique index on sessions (agent_id) where is_default and ended_at is null;

create table turns (
  session_id text not null,
  started_at timestamptz not null,
  ended_at timestamptz not null,
  outcome turn_outcome not null
);
create index on turns (started_at);

create table rooms (
  id int generated always as identity primary key,
  project_id int not null references projects,
  name text not null,
  name_key text not null,
  routing room_routing not null,
  catch_up room_catch_up not null,
  people text[] not null default '{}',
  last_seq bigint not null default 0,
  unique (project_id, name_key)
) with (fillfactor = 50);

create table members (
  room_id int not null references rooms,
  agent_id int not null references agents,
  read_seq bigint not null,
  primary key (room_id, agent_id)
) with (fillfactor = 50);
create index on members (agent_id);

create table messages (
  id text collate "C" primary key,
  project_id int not null,
  room_id int,
  seq bigint check ((seq is null) = (room_id is null)),
  author_kind author_kind not null,
  author text not null,
  author_agent_id int check ((author_agent_id is not null) = (author_kind = 'agent')),
  author_session_id text,
  text text not null,
  reply_to text collate "C",
  expects_reply boolean not null,
  addressees text[] not null,
  chain_id text not null,
  route route,
  route_reason text,
  addressed boolean not null,
  election_id text collate "C",
  answer_id text collate "C",
  answered_at timestamptz,
  created_at timestamptz not null
) with (fillfactor = 80);
create unique index on messages (room_id, seq) where room_id is not null;
create index on messages (reply_to) where reply_to is not null;
create index on messages (project_id, created_at) where author_kind = 'person';

create table chains (
  id text primary key,
  wakes int not null
);

create table wakes (
  id text collate "C" primary key,
  project_id int not null,
  agent_id int not null,
  session_id text not null,
  receipt_ids bigint[] not null,
  message_ids text[] not null,
  backlog_ids text[] not null,
  more_backlog boolean not null,
  cursors jsonb not null,
  attempts jsonb not null,
  retry_at timestamptz,
  sent_at timestamptz not null,
  acknowledged_at timestamptz
) with (fillfactor = 80);

create table receipts (
  id bigint generated always as identity primary key,
  message_id text collate "C" not null,
  project_id int not null,
  agent_id int not null,
  session_id text,
  quiet boolean not null,
  state receipt_state not null default 'pending',
  wake_id text collate "C",
  created_at timestamptz not null,
  expires_at timestamptz not null
) with (fillfactor = 80);
create index on receipts (message_id);
create index on receipts (agent_id, id) where state = 'pending';

create table elections (
  id text collate "C" primary key references messages,
  project_id int not null,
  room_id int not null,
  author text not null,
  route route not null,
  one_answer boolean not null,
  follows text,
  state election_state not null,
  line_ids text[] not null,
  lineup int[] not null,
  tried int[] not null,
  waiting_on int[] not null,
  events jsonb not null,
  asked_at timestamptz not null,
  deadline_at timestamptz not null,
  closed_at timestamptz check (closed_at is not null or state <> 'served')
);
create index on elections (room_id, author) where closed_at is null;
create index on elections (closed_at) where closed_at is not null;
`;
