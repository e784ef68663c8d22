-- name: add
INSERT INTO lines (agent_id, number, options, credentials) VALUES ($1, $2, $3, $4) RETURNING *

-- name: change
UPDATE lines SET agent_id = $1, options = $3, credentials = $4 WHERE account_id = current_account() AND number = $2
RETURNING *

-- name: apply_retention
UPDATE calls SET retention_days = $2
WHERE account_id = current_account() AND line_id = $1 AND retention_days IS DISTINCT FROM $2

-- name: list
SELECT * FROM lines WHERE account_id = current_account() ORDER BY created_at

-- name: of_all_accounts
SELECT * FROM lines WHERE $1::uuid IS NULL OR id = $1 ORDER BY created_at

-- name: remove
DELETE FROM lines WHERE account_id = current_account() AND id = $1

-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent line ' || current_account() || $1::text, 0))

-- name: hold
SELECT * FROM lines WHERE account_id = current_account() AND number = $1 FOR NO KEY UPDATE

-- name: lock_trunks
SELECT pg_advisory_xact_lock(hashtext('voice-agent trunks'))

-- name: any
-- For the operator.
SELECT EXISTS (SELECT FROM lines)
