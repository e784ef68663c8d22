-- name: store
INSERT INTO secrets (name, ciphertext) VALUES ($1, $2)
ON CONFLICT (account_id, name) DO UPDATE SET ciphertext = excluded.ciphertext, updated_at = clock_timestamp()

-- name: list
SELECT name, ciphertext FROM secrets WHERE account_id = current_account() ORDER BY name

-- name: versions
SELECT name, updated_at FROM secrets WHERE account_id = current_account()

-- name: remove
DELETE FROM secrets WHERE account_id = current_account() AND name = $1 RETURNING true
