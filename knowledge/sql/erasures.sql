-- name: mark
SELECT set_config('voice_agent.erasing', 'on', true)

-- name: note_person
SELECT log_person_erased($1)

-- name: note_number
-- A number's mark, as knowledge/erasures/marks.py makes it.
SELECT log_number_erased(
    ARRAY[left(encode(sha256(convert_to(current_account() || ' ' || right($1, 7), 'UTF8')), 'hex'), 5)]
)

-- name: note_server_key
SELECT log_server_key_revoked($1, $2)

-- name: state
-- For the operator, as are the rest. It changes whenever the table does.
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

-- name: may_concern
-- Whether anything was erased that the session may have spoken of. Only the owner's side reads of other calls.
SELECT EXISTS (
    SELECT FROM sessions LEFT JOIN calls ON calls.session_id = sessions.id
    WHERE (sessions.account_id, sessions.id) = ($1, $2) AND (
        consent_status IN ('withdrawn', 'erased') OR redacted_at IS NOT NULL OR EXISTS (
            SELECT FROM erasures
            WHERE account = key_digest($1::uuid::text) AND at >= sessions.created_at AND (
                kind = 'person_erased'
                OR channel NOT IN ('phone', 'phone_verified') AND (kind = 'consent_lost' OR target = 'bookings')
            )
        )
    )
)

-- name: lines_of_numbers
SELECT key_digest(lines.id::text) FROM lines JOIN assigned_numbers USING (account_id, number)
    JOIN jsonb_to_recordset($1) AS entry (key text) ON entry.key = key_digest(assigned_numbers.id::text)

-- name: bookings_of_calls
SELECT key_digest(id::text) FROM bookings
WHERE key_digest(session_id::text) IN (SELECT key FROM jsonb_to_recordset($1) AS entry (key text))

-- name: line_numbers
SELECT number FROM lines WHERE key_digest(id::text) IN (SELECT key FROM jsonb_to_recordset($1) AS entry (key text))
ORDER BY number

-- name: take_pins
UPDATE contacts SET pin_hash = NULL FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND pin_hash IS NOT NULL
RETURNING name

-- name: pause_schedules
-- As by their owner, so that resuming what the restore paused leaves them alone.
UPDATE schedules SET paused_by = 'owner' FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND next_at IS NOT NULL

-- name: remove_numbers
-- Earlier releases logged a number without its contact.
DELETE FROM contact_numbers USING jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(account_id::text, number)
RETURNING account_id, (account_id, number, contact_id)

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

-- name: clear_auth
UPDATE mcp_servers SET auth = 'none' WHERE id = $1

-- name: delete_account
DELETE FROM accounts WHERE id = $1

-- name: live_sessions
SELECT count(*) FROM sessions
WHERE status = 'active' AND heartbeat_at > now() - make_interval(secs => $1) AND ($2::uuid IS NULL OR account_id = $2)
