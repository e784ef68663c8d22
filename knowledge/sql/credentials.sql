-- name: issue
WITH expired AS (DELETE FROM credentials WHERE account_id = current_account() AND expires_at < now())
INSERT INTO credentials (kind, name, hash, expires_at) VALUES ($1, $2, $3, now() + make_interval(secs => $4))
RETURNING *

-- name: count
SELECT count(*) FROM credentials WHERE account_id = current_account() AND kind = 'token'

-- name: check
-- Its use is noted once a minute, so that reading stays reading.
WITH found AS (
    SELECT * FROM credentials
    WHERE account_id = current_account() AND kind = $1 AND hash = $2 AND coalesce(expires_at > now(), true)
), noted AS (
    UPDATE credentials SET used_at = now()
    WHERE id = (SELECT id FROM found) AND coalesce(used_at < now() - interval '1 minute', true)
)
TABLE found

-- name: use_link
DELETE FROM credentials WHERE account_id = current_account() AND kind = 'link' AND hash = $1 AND expires_at > now()
RETURNING true

-- name: list
SELECT * FROM credentials WHERE account_id = current_account() AND coalesce(expires_at > now(), true) ORDER BY created_at

-- name: revoke
DELETE FROM credentials WHERE account_id = current_account() AND id = $1
