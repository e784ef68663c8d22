-- name: mark_stale
INSERT INTO session_costs (session_id) VALUES ($1)
ON CONFLICT (session_id) DO UPDATE SET stale = true

-- name: stale
-- For the operator.
SELECT account_id, session_id FROM session_costs WHERE stale AND ($1::uuid IS NULL OR account_id = $1) ORDER BY at LIMIT 500

-- name: take
-- Whoever adds usage meanwhile waits for this lock, and then marks it again.
SELECT agent_id, at, is_test FROM session_costs LEFT JOIN sessions ON sessions.id = session_id
WHERE session_costs.account_id = current_account() AND session_id = $1 AND stale
FOR UPDATE OF session_costs

-- name: usage
SELECT * FROM session_usage WHERE account_id = current_account() AND session_id = $1 ORDER BY stage, provider, model

-- name: legs
-- The call itself, and each person who took a transfer by phone.
SELECT line_id, line_number, direction, extract(epoch FROM coalesce(ended_at, now()) - answered_at)::float AS seconds
FROM calls JOIN sessions ON sessions.id = session_id
WHERE calls.account_id = current_account() AND session_id = $1 AND answered_at IS NOT NULL
UNION ALL
SELECT line_id, line_number, 'outbound',
       extract(epoch FROM coalesce(leg.ended_at, sessions.ended_at, now()) - connected_at)::float
FROM call_transfers AS leg JOIN calls USING (session_id) JOIN sessions ON sessions.id = session_id
WHERE leg.account_id = current_account() AND session_id = $1 AND way = 'phone' AND connected_at IS NOT NULL

-- name: store
UPDATE session_costs SET parts = $2, known = $3, guessed = $4, stale = false WHERE account_id = current_account() AND session_id = $1

-- name: keep
UPDATE session_costs SET stale = false WHERE account_id = current_account() AND session_id = $1

-- name: spent
SELECT to_char(now() AT TIME ZONE time_zone, 'YYYY-MM') AS month, monthly AS cap, known, guessed
FROM accounts LEFT JOIN cost_caps ON account_id = accounts.id, LATERAL (
    SELECT coalesce(sum(known), 0) AS known, coalesce(sum(guessed), 0) AS guessed FROM session_costs
    WHERE account_id = accounts.id AND at >= date_trunc('month', now(), time_zone)
) AS spent
WHERE accounts.id = current_account()

-- name: by_name
SELECT part ->> 'name' AS name, coalesce(sum((part ->> 'amount')::float), 0) AS known,
       count(DISTINCT session_id) AS sessions,
       count(DISTINCT session_id) FILTER (WHERE part ->> 'amount' IS NULL) AS unpriced
FROM session_costs JOIN accounts ON accounts.id = account_id, jsonb_array_elements(parts) AS part
WHERE account_id = current_account() AND at >= $1::date::timestamp AT TIME ZONE time_zone
  AND at < ($1::date + interval '1 month') AT TIME ZONE time_zone
GROUP BY 1 ORDER BY 2 DESC, 1

-- name: set_cap
INSERT INTO cost_caps (monthly) VALUES ($1) ON CONFLICT (account_id) DO UPDATE SET monthly = $1

-- name: prices
SELECT name, rates FROM prices WHERE account_id = current_account() ORDER BY name

-- name: set_price
INSERT INTO prices (name, rates) VALUES ($1, $2) ON CONFLICT (account_id, name) DO UPDATE SET rates = $2

-- name: remove_price
DELETE FROM prices WHERE account_id = current_account() AND name = $1 RETURNING true

-- name: add_summary_tokens
INSERT INTO session_usage AS old (session_id, stage, provider, model, input_tokens, output_tokens, characters, audio_seconds)
VALUES ($1, 'summary', $2, $3, $4, $5, 0, 0)
ON CONFLICT (session_id, stage, provider, model) DO UPDATE
SET input_tokens = old.input_tokens + $4, output_tokens = old.output_tokens + $5

-- name: add_caller_speech
INSERT INTO session_usage AS old (session_id, stage, provider, model, input_tokens, output_tokens, characters, audio_seconds)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (session_id, stage, provider, model) DO UPDATE
SET input_tokens = old.input_tokens + $5, output_tokens = old.output_tokens + $6, characters = old.characters + $7,
    audio_seconds = old.audio_seconds + $8

-- name: mark_roles_stale
-- The session that `fleet.count_tokens` keeps for the day.
INSERT INTO session_costs (session_id)
SELECT md5($1::uuid::text || (now() AT TIME ZONE time_zone)::date)::uuid FROM accounts WHERE id = current_account()
ON CONFLICT (session_id) DO UPDATE SET stale = true

-- name: add_to_day
-- One row for each name, source of its price and day, under an id that no session has.
INSERT INTO session_costs AS old (session_id, parts, known, guessed, stale)
SELECT md5(concat_ws(' ', id, (now() AT TIME ZONE time_zone)::date, $1::jsonb ->> 'name', $1::jsonb ->> 'source'))::uuid,
       jsonb_build_array($1::jsonb), coalesce(($1::jsonb ->> 'amount')::float, 0), $2, false
FROM accounts WHERE id = current_account()
ON CONFLICT (session_id) DO UPDATE
SET known = old.known + excluded.known, guessed = old.guessed + excluded.guessed,
    parts = CASE WHEN $1::jsonb ->> 'amount' IS NULL THEN old.parts
                 ELSE jsonb_set(old.parts, '{0,amount}', to_jsonb(old.known + excluded.known)) END
