-- name: today
SELECT (now() AT TIME ZONE time_zone)::date AS day,
       (
           SELECT coalesce(sum(input_tokens + output_tokens), 0)::bigint
           FROM sessions JOIN session_usage ON session_usage.session_id = sessions.id
           WHERE sessions.account_id = accounts.id AND started_at >= date_trunc('day', now(), time_zone)
       ) AS tokens
FROM accounts WHERE id = current_account()
