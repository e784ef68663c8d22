-- name: add
INSERT INTO mcp_servers (name, preset, transport, auth, address, connection) VALUES ($1, $2, $3, $4, $5, $6)
RETURNING *

-- name: reconfigure
UPDATE mcp_servers SET auth = $2, connection = $3, secret_version = secret_version + $4::boolean::integer
WHERE account_id = current_account() AND id = $1 RETURNING *

-- name: note_secret_revoked
UPDATE mcp_servers SET secrets_revoked = secrets_revoked + 1 WHERE account_id = current_account() AND id = $1

-- name: list
SELECT * FROM mcp_servers WHERE account_id = current_account() AND ($1::text IS NULL OR name = $1) ORDER BY name

-- name: get
SELECT * FROM mcp_servers WHERE account_id = current_account() AND id = $1

-- name: hold
SELECT * FROM mcp_servers WHERE account_id = current_account() AND name = $1 FOR NO KEY UPDATE

-- name: forget_tool
WITH its_grants AS (DELETE FROM grants WHERE account_id = current_account() AND tool = $1::text || $2::text)
UPDATE grants SET seen = (seen::jsonb - $2::text)::json WHERE account_id = current_account() AND tool = $1::text || '*'

-- name: follow_tool_name
-- As in follow_name, grants are made anew. One holds for the new name only if it held for the tool as it was.
WITH earlier AS (
    DELETE FROM grants WHERE account_id = current_account() AND tool IN ($1::text || $2::text, $1::text || '*') RETURNING *
)
INSERT INTO grants (agent_id, channel, tool, effect, approval, seen)
SELECT agent_id, channel, CASE WHEN tool = $1 || '*' THEN tool ELSE $1 || $3::text END, effect, approval,
       (seen::jsonb - $2 || CASE WHEN seen ->> $2 = $4 THEN jsonb_build_object($3, $5::text) ELSE '{}' END)::json
FROM earlier

-- name: set_enabled
UPDATE mcp_servers SET enabled = $2 WHERE account_id = current_account() AND id = $1 RETURNING *

-- name: rename
UPDATE mcp_servers SET name = $3, tool_facts = (
    SELECT coalesce(jsonb_agg(jsonb_set(fact, '{0}', $4::jsonb -> (fact ->> 1)) ORDER BY place), '[]')::json
    FROM jsonb_array_elements(tool_facts::jsonb) WITH ORDINALITY AS facts (fact, place)
)
WHERE account_id = current_account() AND id = $1 AND name = $2
RETURNING *

-- name: follow_name
-- Grants are removed and made anew, so that a restore removes those under the old name. It could not match a later
-- revocation to them.
WITH tools AS (
    UPDATE mcp_tools SET name = $4::jsonb ->> tool WHERE account_id = current_account() AND server_id = $1
), pins AS (
    UPDATE route_pins SET server = $3 WHERE account_id = current_account() AND server = $2
), earlier AS (
    DELETE FROM grants WHERE account_id = current_account() AND starts_with(tool, $2::text || '/') RETURNING *
)
INSERT INTO grants (agent_id, channel, tool, effect, approval, seen)
SELECT agent_id, channel, $3::text || substr(tool, length($2::text) + 1), effect, approval, seen FROM earlier

-- name: remove
WITH its_grants AS (DELETE FROM grants WHERE account_id = current_account() AND starts_with(tool, $2))
DELETE FROM mcp_servers WHERE account_id = current_account() AND id = $1

-- name: note_status
-- Returns the status before. Its lock also puts two processes that store a catalog one after the other.
UPDATE mcp_servers SET status = $2, problem = $3, checked_at = now()
FROM (SELECT status AS before FROM mcp_servers WHERE id = $1 FOR NO KEY UPDATE) AS earlier
WHERE account_id = current_account() AND id = $1
RETURNING before

-- name: store_facts
UPDATE mcp_servers SET tool_facts = $2::jsonb::json WHERE account_id = current_account() AND id = $1

-- name: store_tools
-- Returns the tools that changed. A server that was removed meanwhile gets none.
WITH listed AS (
    SELECT * FROM jsonb_populate_recordset(NULL::mcp_tools, $2) WHERE EXISTS (SELECT FROM mcp_servers WHERE id = $1)
), gone AS (
    DELETE FROM mcp_tools
    WHERE account_id = current_account() AND server_id = $1 AND tool NOT IN (SELECT tool FROM listed)
), stored AS (
    INSERT INTO mcp_tools AS kept (server_id, tool, name, fingerprint, unusable, description, input_schema)
    SELECT $1, tool, name, fingerprint, unusable, description, input_schema FROM listed
    ON CONFLICT (server_id, tool) DO UPDATE
    SET fingerprint = excluded.fingerprint, unusable = excluded.unusable,
        description = excluded.description, input_schema = excluded.input_schema,
        previous_description = kept.description, previous_input_schema = kept.input_schema
    WHERE (kept.fingerprint, kept.unusable) IS DISTINCT FROM (excluded.fingerprint, excluded.unusable)
    RETURNING tool, fingerprint
)
SELECT stored.* FROM stored JOIN mcp_tools AS earlier ON earlier.server_id = $1 AND earlier.tool = stored.tool
WHERE earlier.fingerprint <> stored.fingerprint

-- name: tools_of
SELECT * FROM mcp_tools WHERE account_id = current_account() AND server_id = $1 ORDER BY tool

-- name: count_tools
SELECT count(*) FROM mcp_tools WHERE account_id = current_account() AND server_id = $1

-- name: summaries
SELECT name, left(description, $1) AS summary FROM mcp_tools WHERE account_id = current_account()

-- name: tools_named
SELECT tool, name, fingerprint, description, input_schema FROM mcp_tools
WHERE account_id = current_account() AND name = ANY($1::text[])

-- name: oauth_lock
SELECT pg_advisory_xact_lock(hashtextextended($1::uuid::text || $2, 0))

-- name: oauth_get
SELECT ciphertext FROM mcp_oauth
WHERE account_id = current_account() AND server_id = $1 AND key = $2 AND (expires_at IS NULL OR expires_at > now())

-- name: oauth_delete
DELETE FROM mcp_oauth WHERE account_id = current_account() AND server_id = $1 AND (key = $2 OR expires_at <= now())

-- name: oauth_insert
INSERT INTO mcp_oauth (server_id, key, ciphertext, expires_at) VALUES ($1, $2, $3, now() + make_interval(secs => $4))
