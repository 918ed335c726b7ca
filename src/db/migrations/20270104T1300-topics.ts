export default `
set local search_path = watchbill;

create table title_keys (
  key bigint not null,
  size int not null,
  id int not null
);
create unique index title_keys_lookup on title_keys (key, size, id desc);

create table topics (
  id int generated always as identity primary key,
  project_id int not null,
  name text not null,
  name_key text not null,
  domain text not null,
  times int not null,
  covered_at timestamptz,
  same_as_id int references topics,
  item_id int references items,
  first_surfaced_at timestamptz not null,
  last_surfaced_at timestamptz not null,
  unique (project_id, name_key)
);

create table topic_runs (
  project_id int not null references projects,
  run text not null,
  annotations json not null,
  primary key (project_id, run)
);
`;
