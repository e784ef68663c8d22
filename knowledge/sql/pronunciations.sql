-- name: put
INSERT INTO pronunciations (written, spoken) VALUES ($1, $2)
ON CONFLICT (account_id, lower(written)) DO UPDATE SET written = excluded.written, spoken = excluded.spoken
RETURNING id, written, spoken

-- name: list
SELECT id, written, spoken FROM pronunciations WHERE account_id = current_account() ORDER BY lower(written)

-- name: remove
DELETE FROM pronunciations WHERE account_id = current_account() AND (id::text = $1 OR lower(written) = lower($1))
RETURNING id, written, spoken
