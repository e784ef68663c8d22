-- name: list
-- Staff are shown only the lines that they share with a colleague.
SELECT members.*, (
    SELECT coalesce(jsonb_agg(jsonb_build_object('id', lines.id, 'number', number) ORDER BY lines.created_at), '[]')
    FROM member_lines JOIN lines ON lines.id = line_id WHERE member_id = members.id
) AS lines
FROM members WHERE account_id = current_account() AND (id = $1 OR ($1::uuid IS NULL AND NOT is_token))
ORDER BY created_at, id

-- name: first_owner
SELECT id AS member_id, name, role FROM members WHERE id = first_owner()

-- name: lines
SELECT id, number, name FROM lines WHERE account_id = current_account() ORDER BY created_at

-- name: account
SELECT id, name, time_zone, created_at FROM accounts WHERE id = current_account()

-- name: lock
SELECT pg_advisory_xact_lock(hashtext('voice-agent members ' || current_account()))

-- name: add
WITH added AS (
    INSERT INTO members (name, role, is_token) VALUES ($1, $2, $3) RETURNING id
), given AS (
    INSERT INTO member_lines (member_id, line_id) SELECT id, unnest($4::uuid[]) FROM added
)
TABLE added

-- name: change
-- One statement, so that the triggers see the new role and the new lines together.
WITH taken AS (
    DELETE FROM member_lines WHERE account_id = current_account() AND member_id = $1 AND line_id <> ALL($4::uuid[])
), given AS (
    INSERT INTO member_lines (member_id, line_id) SELECT $1, unnest($4::uuid[]) ON CONFLICT DO NOTHING
)
UPDATE members SET name = $2, role = $3 WHERE account_id = current_account() AND id = $1

-- name: note_room
WITH long_over AS (DELETE FROM member_rooms WHERE account_id = current_account() AND at < now() - interval '7 days')
INSERT INTO member_rooms (member_id, room) VALUES ($1, $2) ON CONFLICT DO NOTHING

-- name: take_rooms
WITH taken AS (
    DELETE FROM member_rooms WHERE account_id = current_account() AND member_id = $1 RETURNING room
), unused AS (
    UPDATE sessions SET ticket_expires_at = now() - interval '1 minute'
    WHERE account_id = current_account() AND status = 'pending' AND room IN (TABLE taken)
)
TABLE taken

-- name: remove
DELETE FROM members WHERE account_id = current_account() AND id = $1
