-- name: marks
-- Each reads only what is live, or the end of an index.
WITH live AS MATERIALIZED (
    SELECT id, status, channel FROM sessions WHERE account_id = current_account() AND status <> 'ended'
)
SELECT concat(
           (SELECT max(started_at) FROM sessions WHERE account_id = current_account() AND started_at IS NOT NULL),
           (
               SELECT md5(string_agg(concat(
                   live, (SELECT count(*) FROM turns WHERE session_id = live.id),
                   (SELECT string_agg(status, '' ORDER BY id) FROM tool_events WHERE session_id = live.id),
                   (SELECT count(*) FROM session_errors WHERE session_id = live.id),
                   (SELECT string_agg(concat(id, outcome, ended_at), '' ORDER BY id) FROM call_transfers WHERE session_id = live.id),
                   (SELECT concat(consent_status, answered_at) FROM calls WHERE session_id = live.id)
               ), '' ORDER BY id)) FROM live
           )
       ) AS sessions,
       concat(
           (SELECT max(id) FROM run_events WHERE account_id = current_account()),
           (
               SELECT md5(string_agg(concat(length(output), question), '' ORDER BY id)) FROM runs
               WHERE account_id = current_account() AND status = 'running'
           )
       ) AS runs,
       concat((
           SELECT md5(string_agg(concat(id, status, expires_at > now()), '' ORDER BY id)) FROM approvals
           WHERE account_id = current_account() AND created_at > now() - interval '1 hour'
       )) AS approvals,
       (
           SELECT concat(count(*), max(created_at)) FROM notices WHERE account_id = current_account() AND read_at IS NULL
       ) AS notices,
       (SELECT concat(count(*), max(decided_at)) FROM proposals WHERE account_id = current_account()) AS improvements,
       (
           SELECT md5(string_agg(concat(id, name, state, is_default), '' ORDER BY id)) FROM agents
           WHERE account_id = current_account()
       ) AS agents
