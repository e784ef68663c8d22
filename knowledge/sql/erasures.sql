-- All are for the operator.

-- name: state
-- It changes whenever the table does.
SELECT (SELECT id FROM installation), format('%s %s', count(*), bit_xor(uuid_hash_extended(id, 0))) FROM erasures

-- name: ids
SELECT id, account FROM erasures

-- name: without
SELECT * FROM erasures WHERE NOT EXISTS (SELECT FROM unnest($1::uuid[]) AS listed WHERE listed = id)

-- name: add
INSERT INTO erasures SELECT * FROM jsonb_populate_recordset(NULL::erasures, $1) ON CONFLICT DO NOTHING

-- name: keep_only
DELETE FROM erasures WHERE NOT EXISTS (SELECT FROM unnest($1::uuid[]) AS listed WHERE listed = id)

-- name: note_gap
INSERT INTO erasures (account, kind, target, key) VALUES ('', 'gap', '', '')

-- name: was_deleted
-- The account, or the session.
SELECT EXISTS (
    SELECT FROM erasures
    WHERE (target, key) IN (('accounts', key_digest($1::uuid::text)), ('sessions', key_digest($2::uuid::text)))
)

-- name: archive_memories
UPDATE memories SET status = 'archived' FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND status = 'active'
RETURNING account_id, id

-- name: set_credentials
UPDATE lines SET credentials = $2 WHERE id = $1

-- name: connection
SELECT connection FROM mcp_servers WHERE id = $1

-- name: servers
SELECT id, name, connection FROM mcp_servers WHERE id = ANY($1) ORDER BY name

-- name: set_connection
UPDATE mcp_servers SET connection = $2 WHERE id = $1

-- name: delete_account
DELETE FROM accounts WHERE id = $1

-- name: live_sessions
SELECT count(*) FROM sessions
WHERE status = 'active' AND heartbeat_at > now() - make_interval(secs => $1) AND ($2::uuid IS NULL OR account_id = $2)
