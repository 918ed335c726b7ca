export default `
set local search_path = watchbill;

alter table projects
  add watched boolean not null default false,
  add report_at timestamptz;

alter table sessions
  add report jsonb,
  add report_at timestamptz;
create index on sessions (report_at) where report_at is not null and ended_at is null;

alter table obligations add finding text;

alter table receipts add stranded boolean not null default false;
create index on receipts (project_id, expires_at) where stranded;
create index on receipts (agent_id, expires_at) where state = 'injected';
create index on messages (author_session_id, id) where author_session_id is not null;
create index on elections (project_id, closed_at) where closed_at is not null and state <> 'served';

create table dismissals (
  project_id int not null references projects,
  finding_id text not null,
  evidence text not null,
  primary key (project_id, finding_id)
);
`;
