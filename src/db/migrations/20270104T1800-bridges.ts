export default `
set local search_path = watchbill;

create table bots (
  id int generated always as identity primary key,
  platform text not null,
  user_id text not null,
  name text not null,
  credentials jsonb not null,
  host int,
  held_until timestamptz,
  last_error text,
  paired_at timestamptz,
  unique (platform, user_id)
);

create table bridges (
  channel_id text primary key references channels on delete cascade,
  bot_id int not null references bots,
  chat_id text not null,
  room_id int not null references rooms,
  unique (bot_id, chat_id)
);
create index on bridges (room_id);
alter table rooms add mirrors jsonb not null default '[]';

create table chat_people (
  bot_id int not null references bots on delete cascade,
  user_id text not null,
  name text not null,
  primary key (bot_id, user_id)
);

create table pairings (
  hash bytea primary key,
  bot_id int not null references bots on delete cascade,
  person text not null,
  room_id int references rooms,
  with_notices boolean not null,
  expires_at timestamptz not null
);

create table chat_lines (
  channel_id text not null references channels on delete cascade,
  id text not null,
  thread_id text,
  message_id text collate "C",
  notice_ids int[] not null default '{}',
  created_at timestamptz not null,
  primary key (channel_id, id)
);
create index on chat_lines (message_id) where message_id is not null;
create index on chat_lines (created_at);

alter table deliveries add line jsonb;
`;
