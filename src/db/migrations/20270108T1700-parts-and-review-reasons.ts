export default `
set local search_path = watchbill;

alter table deliveries add sent_part_count int not null default 0;
alter table landings add review_reason text;
`;
