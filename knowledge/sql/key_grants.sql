-- name: allowances
-- Of the account $1, or of every account that the scope sees.
SELECT accounts.id AS account_id, name AS account, is_operator, today.day,
       CASE WHEN key_grants.account_id IS NOT NULL
           THEN jsonb_build_object('tokens', daily_tokens, 'speech_minutes', daily_speech_minutes)
       END AS cap,
       jsonb_build_object('tokens', coalesce(tokens, 0), 'speech_minutes', coalesce(speech_seconds, 0) / 60) AS used,
       coalesce(from_upgrade, false) AS from_upgrade
FROM accounts CROSS JOIN (SELECT (now() AT TIME ZONE 'UTC')::date AS day) AS today
    LEFT JOIN key_grants ON key_grants.account_id = accounts.id
    LEFT JOIN key_usage ON key_usage.account_id = accounts.id AND key_usage.day = today.day
WHERE $1::uuid IS NULL OR accounts.id = $1
ORDER BY created_at

-- name: grant
-- A cap that is not given stays, or else is its default, $4 or $5.
INSERT INTO key_grants (account_id, daily_tokens, daily_speech_minutes)
VALUES ($1, coalesce($2::bigint, $4), coalesce($3::integer, $5))
ON CONFLICT (account_id) DO UPDATE
SET daily_tokens = coalesce($2, key_grants.daily_tokens),
    daily_speech_minutes = coalesce($3, key_grants.daily_speech_minutes), from_upgrade = false

-- name: revoke
DELETE FROM key_grants WHERE account_id = $1 RETURNING account_id

-- name: spend
INSERT INTO key_usage SELECT id, (now() AT TIME ZONE 'UTC')::date, $2, $3 FROM accounts WHERE id = $1
ON CONFLICT (account_id, day) DO UPDATE
SET tokens = key_usage.tokens + $2, speech_seconds = key_usage.speech_seconds + $3

-- name: by_day
SELECT account_id, name AS account, day, tokens, speech_seconds / 60 AS speech_minutes
FROM key_usage JOIN accounts ON accounts.id = account_id
WHERE day > (now() AT TIME ZONE 'UTC')::date - $1::integer AND ($2::uuid IS NULL OR account_id = $2)
ORDER BY day DESC, created_at
