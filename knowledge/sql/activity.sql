-- name: days
WITH days AS (
    SELECT day, day::timestamp AT TIME ZONE time_zone AS began, (day + 1)::timestamp AT TIME ZONE time_zone AS ended
    FROM accounts, generate_series(0, $1::integer - 1) AS back,
         LATERAL (SELECT (now() AT TIME ZONE time_zone)::date - back AS day) AS dated
    WHERE id = current_account()
)
SELECT day, tokens.*, begun.*, minutes.*
FROM days,
LATERAL (
    SELECT coalesce(sum(input_tokens), 0)::bigint AS input_tokens, coalesce(sum(output_tokens), 0)::bigint AS output_tokens
    FROM sessions JOIN session_usage ON session_id = sessions.id
    WHERE sessions.account_id = current_account() AND started_at >= began AND started_at < ended
) AS tokens,
LATERAL (
    SELECT count(*) FILTER (WHERE channel = 'owner_voice') AS voice_sessions,
           count(*) FILTER (WHERE channel IN ('phone', 'phone_verified', 'owner_phone')) AS phone_sessions,
           count(DISTINCT coalesce(chat_id, id)) FILTER (WHERE channel = 'owner_text') AS chats,
           count(*) FILTER (WHERE channel IN ('scheduled', 'subagent', 'reflection')) AS background_sessions
    FROM sessions
    WHERE account_id = current_account() AND started_at >= began AND started_at < ended
      AND NOT is_chat AND imported_as IS NULL AND NOT is_test
) AS begun,
LATERAL (
    SELECT coalesce(sum(length) FILTER (WHERE direction = 'inbound'), 0)::float AS inbound_minutes,
           coalesce(sum(length) FILTER (WHERE direction = 'outbound'), 0)::float AS outbound_minutes
    FROM (
        SELECT direction,
               greatest(extract(epoch FROM least(coalesce(ended_at, now()), ended) - greatest(answered_at, began)), 0) / 60
                   AS length
        FROM sessions JOIN calls ON session_id = sessions.id
        WHERE sessions.account_id = current_account() AND answered_at IS NOT NULL AND NOT is_test
          AND started_at >= began - interval '1 day' AND started_at < ended
    ) AS answered
) AS minutes
ORDER BY day

-- name: latency
WITH account AS (
    SELECT time_zone, ((now() AT TIME ZONE time_zone)::date - ($1::integer - 1))::timestamp AT TIME ZONE time_zone AS began
    FROM accounts WHERE id = current_account()
), measured AS (
    SELECT (at AT TIME ZONE (SELECT time_zone FROM account))::date AS day, key AS stage, value::float AS ms
    FROM turns, jsonb_each_text(latency_ms)
    WHERE account_id = current_account() AND at >= (SELECT began FROM account)
)
SELECT day, stage, count(*) AS turns, percentile_cont(0.5) WITHIN GROUP (ORDER BY ms) AS p50_ms,
       percentile_cont(0.95) WITHIN GROUP (ORDER BY ms) AS p95_ms
FROM measured GROUP BY GROUPING SETS ((stage, day), (stage)) ORDER BY stage, day
