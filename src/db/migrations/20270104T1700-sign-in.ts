export default `
set local search_path = watchbill;

alter table tokens add expires_at timestamptz;

create table sign_in_codes (
  hash bytea primary key,
  expires_at timestamptz not null
);
`;
