export default `
set local search_path = watchbill;

alter table chains add created_at timestamptz not null default now();
alter table topic_runs add created_at timestamptz not null default now();
create index on chains (created_at);
create index on topic_runs (created_at);
create index on sessions (ended_at) where ended_at is not null;
create index on launches (closed_at) where closed_at is not null;
create index on notices (created_at);
create index on tokens (expires_at) where expires_at is not null;
create index on topics (item_id) where item_id is not null;
`;
