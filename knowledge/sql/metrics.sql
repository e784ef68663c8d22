-- Each column but the last is a label, and holds only the product's own words.

-- name: live_sessions
SELECT channel, count(*) FROM sessions WHERE account_id = current_account() AND status = 'active' GROUP BY 1

-- name: day_sessions
SELECT channel, end_reason, count(*) FROM sessions
WHERE account_id = current_account() AND started_at > now() - interval '1 day' AND status = 'ended' AND NOT is_chat
GROUP BY 1, 2

-- name: day_tool_calls
SELECT status, count(*) FROM tool_events WHERE account_id = current_account() AND at > now() - interval '1 day' GROUP BY 1

-- name: day_errors
SELECT CASE WHEN stage IN ('stt', 'llm', 'tts', 'realtime', 'embeddings', 'recall', 'journal', 'run') THEN stage ELSE 'other' END
           AS stage,
       count(*)
FROM session_errors WHERE account_id = current_account() AND at > now() - interval '1 day' GROUP BY 1

-- name: day_tokens
SELECT stage, sum(input_tokens + output_tokens)::float FROM sessions JOIN session_usage ON session_id = id
WHERE sessions.account_id = current_account() AND started_at > now() - interval '1 day' GROUP BY 1

-- name: hour_latency_seconds
SELECT key AS stage, percentile::text, percentile_cont(percentile / 100.0) WITHIN GROUP (ORDER BY value::float) / 1000
FROM turns, jsonb_each_text(latency_ms), unnest('{50,95}'::integer[]) AS wanted (percentile)
WHERE account_id = current_account() AND at > now() - interval '1 hour' GROUP BY key, wanted.percentile

-- name: open_runs
SELECT kind, status, count(*) FROM runs WHERE account_id = current_account() AND status IN ('queued', 'running') GROUP BY 1, 2

-- name: oldest_queued_run_seconds
SELECT coalesce(date_part('epoch', now() - min(created_at)), 0) FROM runs
WHERE account_id = current_account() AND status = 'queued' AND may_start(runs)

-- name: pending
SELECT 'approvals' AS what, count(*) FROM approvals
WHERE account_id = current_account() AND status = 'pending' AND expires_at > now()
UNION ALL
SELECT 'improvements', count(*) FROM proposals WHERE account_id = current_account() AND status = 'pending'
UNION ALL
SELECT 'notices', count(*) FROM notices WHERE account_id = current_account() AND read_at IS NULL

-- name: gateway_lines
SELECT CASE WHEN held_until > now()
            THEN coalesce(trouble ->> 'kind', audio_trouble ->> 'kind', CASE WHEN ready THEN 'ready' ELSE 'connecting' END)
            ELSE 'no_gateway' END AS state,
       count(*)
FROM lines LEFT JOIN line_states ON line_id = id
WHERE lines.account_id = current_account() AND coalesce(options ->> 'registration', options ->> 'carrier') IS NOT NULL
GROUP BY 1
