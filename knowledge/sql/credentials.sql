-- name: issue
WITH expired AS (
    DELETE FROM credentials WHERE account_id = current_account() AND expires_at < now()
), issued AS (
    INSERT INTO credentials (kind, name, hash, expires_at, member_id, issued_by)
    VALUES ($1, $2, $3, now() + make_interval(secs => $4), coalesce($5, first_owner()), $6)
    RETURNING *
)
SELECT issued.*, members.name AS member, role FROM issued JOIN members ON members.id = member_id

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
SELECT found.*, members.name AS member, role FROM found JOIN members ON members.id = member_id

-- name: use_link
DELETE FROM credentials WHERE account_id = current_account() AND kind = 'link' AND hash = $1 AND expires_at > now()
RETURNING member_id

-- name: list
SELECT credentials.*, members.name AS member, role FROM credentials JOIN members ON members.id = member_id
WHERE credentials.account_id = current_account() AND coalesce(expires_at > now(), true) ORDER BY credentials.created_at

-- name: rename
-- A token that acts as nobody else has a member of its own, by its name.
WITH renamed AS (UPDATE credentials SET name = $2 WHERE account_id = current_account() AND id = $1 RETURNING member_id, kind)
UPDATE members SET name = $2 FROM renamed
WHERE account_id = current_account() AND id = member_id AND is_token AND kind = 'token'

-- name: revoke
DELETE FROM credentials WHERE account_id = current_account() AND id = $1

-- name: revoke_links
DELETE FROM credentials WHERE account_id = current_account() AND kind = 'link' AND member_id = $1

-- name: revoke_issued_by
DELETE FROM credentials WHERE account_id = current_account() AND issued_by = $1 AND member_id <> $1

-- name: renew
UPDATE credentials SET expires_at = now() + make_interval(secs => $2) WHERE account_id = current_account() AND id = $1
