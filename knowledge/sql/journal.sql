-- name: turn
INSERT INTO turns (session_id, id, at, role, text, interrupted, typed, latency_ms, recalled, sources, unanswered)
SELECT $1, id, at, role, text, interrupted, typed, latency_ms, recalled, sources, unanswered
FROM jsonb_populate_record(NULL::turns, $2)
ON CONFLICT (session_id, id) DO NOTHING

-- name: tool_event
INSERT INTO tool_events (session_id, id, at, tool, status, reason, arguments, result, duration_ms, ended_at)
SELECT $1, id, at, tool, status, reason, arguments, result, duration_ms, ended_at
FROM jsonb_populate_record(NULL::tool_events, $2)
ON CONFLICT (session_id, id) DO UPDATE
SET status = excluded.status, reason = excluded.reason, result = excluded.result, duration_ms = excluded.duration_ms,
    ended_at = excluded.ended_at
-- A call only moves forward. What was put down for a session taken for lost gives way to the true end.
WHERE CASE excluded.status
    WHEN 'held' THEN false
    WHEN 'running' THEN tool_events.status = 'held'
    ELSE tool_events.status IN ('held', 'running', 'outcome_unknown', 'expired')
END

-- name: abandon_tools
UPDATE tool_events
SET status = CASE status WHEN 'held' THEN 'expired' ELSE 'outcome_unknown' END,
    reason = 'the session ended ' || CASE status WHEN 'held' THEN 'before it was approved' ELSE 'while the tool ran' END
WHERE account_id = current_account() AND session_id = $1 AND status IN ('held', 'running')

-- name: error
INSERT INTO session_errors (session_id, id, at, stage, message, recovered)
SELECT $1, id, at, stage, message, recovered FROM jsonb_populate_record(NULL::session_errors, $2)
ON CONFLICT (session_id, id) DO NOTHING

-- name: usage
INSERT INTO session_usage AS old (
    session_id, stage, provider, model, input_tokens, output_tokens, characters, audio_seconds,
    cache_read_tokens, cache_write_tokens, input_audio_tokens, output_audio_tokens
)
SELECT $1, stage, provider, model, input_tokens, output_tokens, characters, audio_seconds,
       cache_read_tokens, cache_write_tokens, input_audio_tokens, output_audio_tokens
FROM jsonb_populate_record(NULL::session_usage, $2)
ON CONFLICT (session_id, stage, provider, model) DO UPDATE
SET input_tokens = greatest(old.input_tokens, excluded.input_tokens),
    output_tokens = greatest(old.output_tokens, excluded.output_tokens),
    characters = greatest(old.characters, excluded.characters),
    audio_seconds = greatest(old.audio_seconds, excluded.audio_seconds),
    cache_read_tokens = greatest(old.cache_read_tokens, excluded.cache_read_tokens),
    cache_write_tokens = greatest(old.cache_write_tokens, excluded.cache_write_tokens),
    input_audio_tokens = greatest(old.input_audio_tokens, excluded.input_audio_tokens),
    output_audio_tokens = greatest(old.output_audio_tokens, excluded.output_audio_tokens)

-- name: sessions
-- A chat stands for its turns' sessions. They are found only by their own ids, as are those of learning runs.
SELECT sessions.id AS session_id, agents.name AS agent, channel, status, end_reason, started_at, ended_at, is_test,
       sessions.name,
       (SELECT count(*) FROM turns WHERE session_id = ANY(whole)) AS turn_count,
       (
           -- Without the OFFSET, the planner goes through all the account's turns by time to find the first.
           SELECT left(text, 200)
           FROM (SELECT at, text FROM turns WHERE session_id = ANY(whole) AND role = 'user' OFFSET 0) AS own
           ORDER BY at LIMIT 1
       ) AS first_words
FROM sessions JOIN agents ON agents.id = agent_id, with_parts(sessions.id) AS whole
WHERE sessions.id IN (
    SELECT id FROM sessions
    WHERE account_id = current_account() AND started_at IS NOT NULL AND ($1::uuid IS NULL OR agent_id = $1)
      AND id BETWEEN $2 AND $3 AND ((chat_id IS NULL AND channel <> 'reflection') OR $5)
    ORDER BY started_at DESC
    LIMIT $4
)
ORDER BY started_at DESC

-- name: turns
SELECT * FROM turns WHERE account_id = current_account() AND session_id = ANY((SELECT with_parts($1))::uuid[]) ORDER BY at, role DESC

-- name: tool_events
SELECT * FROM tool_events WHERE account_id = current_account() AND session_id = ANY((SELECT with_parts($1))::uuid[]) ORDER BY at

-- name: errors
SELECT * FROM session_errors WHERE account_id = current_account() AND session_id = ANY((SELECT with_parts($1))::uuid[]) ORDER BY at

-- name: usages
SELECT stage, provider, model, sum(input_tokens)::bigint AS input_tokens, sum(output_tokens)::bigint AS output_tokens,
       sum(characters)::bigint AS characters, sum(audio_seconds) AS audio_seconds,
       sum(cache_read_tokens)::bigint AS cache_read_tokens,
       sum(cache_write_tokens)::bigint AS cache_write_tokens,
       sum(input_audio_tokens)::bigint AS input_audio_tokens,
       sum(output_audio_tokens)::bigint AS output_audio_tokens
FROM session_usage WHERE account_id = current_account() AND session_id = ANY((SELECT with_parts($1))::uuid[])
GROUP BY stage, provider, model ORDER BY stage, provider, model

-- name: snapshots
SELECT * FROM policy_snapshots WHERE account_id = current_account() AND session_id = ANY((SELECT with_parts($1))::uuid[]) ORDER BY at
