-- name: add
WITH account AS (
    INSERT INTO accounts (name, time_zone) VALUES ($1, $2) RETURNING *
), agent AS (
    INSERT INTO agents (account_id, name, is_default) SELECT id, $3, true FROM account
)
SELECT * FROM account

-- name: lock
SELECT pg_advisory_xact_lock(hashtext('voice-agent first account'))

-- name: list
SELECT * FROM accounts ORDER BY created_at

-- name: find
SELECT * FROM accounts WHERE lower($1) IN (id::text, lower(name)) ORDER BY id::text = lower($1) DESC

-- name: current
SELECT * FROM accounts WHERE id = current_account()

-- name: change
UPDATE accounts
SET name = coalesce($2, name), time_zone = coalesce($3, time_zone), phone_number = nullif(coalesce($4, phone_number), '')
WHERE id = $1 RETURNING *

-- name: unmark_operator
UPDATE accounts SET is_operator = false WHERE is_operator AND id <> $1 RETURNING *

-- name: mark_operator
UPDATE accounts SET is_operator = true WHERE id = $1
