export default `
set local search_path = watchbill;

alter table agents add lands boolean not null default false;
alter table items add branch text;
create index on sessions (item_id) where item_id is not null and ended_at is null;

create table landings (
  id int generated always as identity primary key,
  item_id int not null references items,
  project_id int not null,
  agent_id int not null references agents,
  session_id text not null,
  pull_request text,
  state text not null default 'open' check (state in ('open', 'landed', 'failed', 'withdrawn')),
  readback jsonb,
  merge_commit text,
  needs_tidying boolean not null default false,
  look_at timestamptz,
  created_at timestamptz not null,
  ended_at timestamptz check ((ended_at is null) = (state = 'open'))
);
create unique index on landings (item_id) where state = 'open';
create index on landings (item_id, id);
create index on landings (agent_id) where state = 'open' or needs_tidying;
`;
