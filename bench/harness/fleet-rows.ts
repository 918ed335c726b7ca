import { getFirstIdAt } from '../../src/common/ids.ts';

// Rows are inserted directly, with deadlines a day ahead, so that no workflow changes them during a measurement.
// Each session holds an item. One in ten is launched, one in ten has unread mail, and one in twenty is idle awaiting a reply.
export const buildLiveRowsSql = (agentCount: number): string => `
  insert into machines (name, name_key, readings) values ('box', 'box', '{"lanes": 200, "freeBytes": 8e9, "load": 1, "cores": 8}');
  insert into agents (name, name_key, role, project_ids, surface, machine_id)
    select 'agent-' || n, 'agent-' || n, '', '{1}', case when n % 10 = 0 then 'claude-cli' else 'api' end, case when n % 10 = 0 then 1 end
    from generate_series(1, ${agentCount}) n;
  insert into sessions (id, agent_id, surface, is_default, status, deadline_at, started_at, active_at, progress_at, native_id)
    select 'ses_' || id, id, surface, true, 'live', now() + interval '1 day', now() - interval '1 day', now(),
      now() - case when id % 20 = 1 then interval '30 minutes' else random() * interval '10 minutes' end, 'native-' || id from agents;
  insert into tool_calls (session_id, call_id, name, summary, started_at)
    select id, 'open', 'Bash', 'npm test', progress_at from sessions where agent_id % 2 = 0;
  insert into items (project_id, title, body, priority, document_ids, status, fence, holder_agent_id, holder_session_id, created_by, created_at, changed_at)
    select 1, md5(random()::text), '', random() * 3, '{}', case when s.id is null then 'open' else 'in-progress' end,
      (s.id is not null)::int, s.agent_id, s.id, 'owner', now() - interval '1 day', now() - random() * interval '1 hour'
    from generate_series(1, ${10 * agentCount}) n left join sessions s on s.agent_id = n;
  insert into messages (id, project_id, author_kind, author, author_agent_id, author_session_id, text, expects_reply, addressees, chain_id, addressed, created_at)
    select 'msg_z' || id, 1, 'agent', name, id, 'ses_' || id, 'Which schema?', true, array['agent-' || id + 1], 'chain', true, now()
    from agents where id % 10 = 1;
  insert into requests (id, message_id, project_id, agent_id, kind, needs_response, is_quiet, author, byte_count, created_at, status, deadline_at, is_stranded)
    select 'req_' || id, id, 1, author_agent_id + 1, 'message', true, false, author, octet_length(text), now(), 'queued', now() + interval '1 day', false
    from messages;`;

export const liveRowsSql: string = buildLiveRowsSql(1_000);

/**
 * The other rows of a fleet, in proportion to its agents: projects, rooms of five with messages, tokens and obligations.
 * Each agent gets a `wakes_at`, or the first call that changes their mail would start all their workflows at once.
 */
export const relatedRowsSql = `
  update agents set takes_work = machine_id is null, wakes_at = now() + interval '1 hour';
  insert into projects (name, name_key) select 'project-' || id, 'project-' || id from agents where id % 100 = 0;
  insert into documents (project_id, name, name_key, body, changed_at)
    select 1, 'plan-' || id, 'plan-' || id, 'Ship it.', now() from agents where id % 50 = 0;
  insert into tokens (id, hash, kind, label, agent_id, created_at)
    select 'tok_' || id, sha256(name::bytea), 'agent', name, id, now() from agents;
  insert into rooms (project_id, name, name_key, routing, catch_up, last_seq)
    select 1, 'room-' || id / 5, 'room-' || id / 5, 'one-of-us', 'backlog', 20 from agents where id % 5 = 0 order by id;
  insert into members select (id + 4) / 5, id, 20 from agents;
  insert into messages (id, project_id, room_id, seq, author_kind, author, text, expects_reply, addressees, chain_id, addressed, created_at)
    select 'msg_0' || id || '-' || n, 1, id, n, 'person', 'asker', md5(random()::text), false, '{}', 'chain', false, now() - interval '2 days'
    from rooms, generate_series(1, 20) n;
  insert into obligations (project_id, kind, subject, evidence, item_ids, deadline_at, created_at)
    select 1, 'lapsed-wait', 'ses_' || id, '[]', '{}', now() + interval '1 day', now() from agents;
  insert into notices (project_id, kind, cause, text, created_at)
    select 1, 'outcome', 'outcome', 'Done.', now() from agents where id % 10 = 0;`;

/** A million rows of the same project and sessions, from the six hours before `untilMs`. */
export function buildHistoryRowsSql(untilMs: number): string {
  const [msg, req, wak] = ['msg', 'req', 'wak'].map((prefix) => getFirstIdAt(prefix, untilMs));
  return `
  create temporary view past as select n, n % 1000 + 1 as agent_id, 'ses_' || n % 1000 + 1 as session_id,
    to_timestamp(${untilMs / 1_000}) - n * interval '0.1 s' as at from generate_series(1, 200000) n;
  insert into items (project_id, title, body, priority, document_ids, status, fence, created_by, created_at, changed_at)
    select 1, md5(n::text), '', 0, '{}', 'done', 1, 'owner', at, at from past;
  insert into messages (id, project_id, author_kind, author, author_agent_id, author_session_id, text, expects_reply, addressees, chain_id, addressed, answered_at, created_at)
    select '${msg}' || n, 1, 'agent', 'agent-' || agent_id, agent_id, session_id, 'Done.', false, '{}', 'chain', true, at, at from past;
  insert into requests (id, message_id, project_id, agent_id, kind, needs_response, is_quiet, author, byte_count, created_at, status, wake_id, turn_id, accepted_at, is_stranded)
    select '${req}' || n, '${msg}' || n, 1, agent_id, 'notice', false, false, 'agent-' || agent_id, 5, at, 'completed', '${wak}' || n, '${wak}' || n, at, false
    from past where n <= 150000;
  insert into turns (id, project_id, agent_id, session_id, message_ids, backlog_ids, more_backlog, cursors, attempts, shown_ids, has_yielded, status, sent_at, acknowledged_at, ended_at)
    select '${wak}' || n, 1, agent_id, session_id, '{}', '{}', false, '{}', '[]', '{}', false, 'completed', at, at, at from past where n <= 100000;
  insert into tool_calls select session_id, n, 'Bash', 'npm test', at, null, at, 'succeeded' from past where n <= 125000;
  insert into sessions (id, agent_id, surface, is_default, status, started_at, active_at, ended_at)
    select 'ses_old' || n, agent_id, 'claude-cli', false, 'ended', at, at, at from past where n <= 50000;
  insert into elections (id, project_id, room_id, author, route, one_answer, status, line_ids, lineup, tried, waiting_on, events, asked_at, closed_at)
    select '${msg}' || n, 1, 1, 'asker', 'one-of-us', true, case when n % 20 = 0 then 'escalated' else 'answered' end, '{}', '{}', '{}', '{}', '[]', at, at
    from past where n <= 50000;
  insert into launches (id, project_id, agent_id, machine_id, session_id, status, created_at, closed_at)
    select 'lch_' || n, 1, agent_id, 1, 'ses_old' || n, 'succeeded', at, at from past where n <= 25000;
  insert into landings (item_id, project_id, agent_id, session_id, status, created_at, ended_at)
    select 10000 + n, 1, agent_id, session_id, 'landed', at, at from past where n <= 25000;
  insert into obligations (project_id, kind, subject, status, evidence, item_ids, created_at, resolved_at)
    select 1, 'outcome', n, 'resolved', '[]', '{}', at, at from past where n <= 25000;
  insert into questions (project_id, kind, item_id, summary, status, created_at, closed_at)
    select 1, 'review', 10000 + n, 'Accept it?', 'withdrawn', at, at from past where n <= 25000;
  insert into notices (project_id, kind, cause, text, created_at, read_at)
    select 1, 'outcome', 'outcome', 'Done.', at, at from past where n <= 25000;`;
}
