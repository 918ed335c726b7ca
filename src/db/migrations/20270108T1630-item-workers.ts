export default `
set local search_path = watchbill;

alter table items add worker_ids int[] not null default '{}';

-- Earlier claims are recorded only in the item's history, by the agent's name.
update items i set worker_ids = workers.ids
from (
  select item_id, array_agg(distinct agent_id) as ids from (
    select id as item_id, holder_agent_id as agent_id from items where holder_agent_id is not null
    union all
    select item_id, a.id from notes n
    join agents a on a.name = substring(n.text from '^claimed by (.*) under fence [0-9]+$')
    where n.kind = 'event'
  ) claims group by item_id
) workers
where workers.item_id = i.id;
`;
