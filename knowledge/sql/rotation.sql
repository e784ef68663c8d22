-- All are for the operator.

-- name: secrets
SELECT account_id AS id, secrets.name, ciphertext,
       format('the key %s of %s', regexp_replace(secrets.name, '^agent/.*/(.*)', '\1 in an agent''s .env'), accounts.name)
           AS described
FROM secrets JOIN accounts ON accounts.id = account_id ORDER BY 1, 2

-- name: replace_secrets
UPDATE secrets SET ciphertext = $4 WHERE (account_id, name, ciphertext) = ($1, $2, $3) RETURNING true

-- name: mcp_servers
SELECT server.id, server.name, connection AS ciphertext,
       format('the MCP server %s of %s', server.name, accounts.name) AS described
FROM mcp_servers AS server JOIN accounts ON accounts.id = account_id ORDER BY 1

-- name: replace_mcp_servers
UPDATE mcp_servers SET connection = $4 WHERE (id, name, connection) = ($1, $2, $3) RETURNING true

-- name: mcp_oauth
SELECT server_id AS id, key AS name, ciphertext, format('the sign-in to %s of %s', server.name, accounts.name) AS described
FROM mcp_oauth JOIN mcp_servers AS server ON server.id = server_id JOIN accounts ON accounts.id = server.account_id
WHERE expires_at IS NULL OR expires_at > now() ORDER BY 1, 2

-- name: replace_mcp_oauth
UPDATE mcp_oauth SET ciphertext = $4 WHERE (server_id, key, ciphertext) = ($1, $2, $3) RETURNING true

-- name: lines
SELECT lines.id, number AS name, credentials AS ciphertext, format('the line %s of %s', number, accounts.name) AS described
FROM lines JOIN accounts ON accounts.id = account_id ORDER BY 1

-- name: replace_lines
UPDATE lines SET credentials = $4 WHERE (id, number, credentials) = ($1, $2, $3) RETURNING true

-- name: calendar_connections
SELECT connection.id, url AS name, password AS ciphertext,
       format('the calendar %s of %s', calendars.name, accounts.name) AS described
FROM calendar_connections AS connection JOIN calendars ON calendars.id = calendar_id
    JOIN accounts ON accounts.id = connection.account_id ORDER BY 1

-- name: replace_calendar_connections
UPDATE calendar_connections SET password = $4 WHERE (id, url, password) = ($1, $2, $3) RETURNING true

-- name: destinations
SELECT destinations.id, destinations.name, address AS ciphertext,
       format('the destination %s of %s', destinations.name, accounts.name) AS described
FROM destinations JOIN accounts ON accounts.id = account_id ORDER BY 1

-- name: replace_destinations
UPDATE destinations SET address = $4 WHERE (id, name, address) = ($1, $2, $3) RETURNING true

-- name: logged_changes
SELECT ARRAY(SELECT id FROM erasures WHERE kind = 'credentials_changed' AND key = key_digest($1::uuid::text))

-- name: unlog_change
DELETE FROM erasures WHERE kind = 'credentials_changed' AND key = key_digest($1::uuid::text) AND id <> ALL($2::uuid[])
