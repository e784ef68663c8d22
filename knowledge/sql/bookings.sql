-- name: add
-- The lock on the call makes an erasure wait for this row, and so find it.
INSERT INTO bookings (
    id, calendar_id, line_id, line_number, time_zone, retention_days, session_id, is_test, reference, status, service,
    start, "end", buffer_before, buffer_after, name, number, fields, event_url
)
SELECT id, calendar_id, line_id, line_number, time_zone, $2, session_id, is_test, reference, status, service,
       start, "end", buffer_before, buffer_after, name, number, fields, event_url
FROM jsonb_populate_record(NULL::bookings, $1) AS given
WHERE (
    SELECT consent_status FROM calls WHERE account_id = current_account() AND session_id = given.session_id FOR SHARE
) IS DISTINCT FROM 'erased'
RETURNING *

-- name: add_change
-- The lock is as in `add`.
INSERT INTO booking_changes (booking_id, revision, session_id, change, start)
SELECT $1, $2, session_id, $4, $5 FROM calls
WHERE account_id = current_account() AND session_id = $3 AND consent_status <> 'erased'
FOR SHARE

-- name: same_request
-- On a call the name may have been heard differently the second time.
SELECT * FROM bookings
WHERE account_id = current_account() AND calendar_id = $1 AND status <> 'cancelled' AND service = $2 AND start = $3
  AND session_id IS NOT DISTINCT FROM $4 AND ($4::uuid IS NOT NULL OR (name = $5 AND number IS NOT DISTINCT FROM $6))

-- name: live
-- A test has a calendar to itself. A buffer is a day at most.
SELECT * FROM bookings
WHERE account_id = current_account() AND calendar_id = $1 AND status <> 'cancelled'
  AND CASE WHEN $4::uuid IS NULL THEN NOT is_test ELSE session_id = $4 END
  AND ("end" > $2::timestamptz - interval '25 hours' AND start < $3::timestamptz + interval '25 hours' OR held_until IS NOT NULL)
ORDER BY start

-- name: reference_is_taken
SELECT EXISTS (
    SELECT FROM bookings WHERE account_id = current_account() AND reference = $1 AND "end" > now() - interval '90 days'
)

-- name: hold
UPDATE bookings SET moving_to = $2, held_until = now() + make_interval(secs => $3), event_url = coalesce($4, event_url)
WHERE account_id = current_account() AND id = $1 AND status <> 'cancelled'
RETURNING *

-- name: confirm
UPDATE bookings SET status = 'confirmed', held_until = NULL, changed_at = now()
WHERE account_id = current_account() AND id = $1 AND status = 'pending'
RETURNING *

-- name: finish_move
UPDATE bookings
SET start = moving_to, "end" = moving_to + make_interval(secs => extract(epoch FROM "end" - start)), moving_to = NULL,
    held_until = NULL, revision = revision + 1, changed_at = now()
WHERE account_id = current_account() AND id = $1 AND status = 'confirmed' AND moving_to = $2
RETURNING *

-- name: follow
-- Not if it has changed here since the calendar was read.
UPDATE bookings SET start = $3, "end" = $4, event_url = $5, revision = revision + 1, changed_at = now()
WHERE account_id = current_account() AND id = $1 AND revision = $2 AND status = 'confirmed' AND held_until IS NULL
RETURNING *

-- name: rename
UPDATE bookings SET name = $2, changed_at = now() WHERE account_id = current_account() AND id = $1 RETURNING *

-- name: cancel
UPDATE bookings SET status = 'cancelled', moving_to = NULL, held_until = NULL, revision = revision + 1, changed_at = now()
WHERE account_id = current_account() AND id = $1 AND status = 'confirmed' AND ($2::integer IS NULL OR revision = $2)
RETURNING *

-- name: set_event
UPDATE bookings SET event_url = $2 WHERE account_id = current_account() AND id = $1 AND status = 'confirmed' RETURNING true

-- name: over
-- Those of these events that were over here, and have not just been changed.
SELECT * FROM bookings
WHERE account_id = current_account() AND calendar_id = $1 AND event_url = ANY($2::text[]) AND status = 'confirmed'
  AND "end" < now() AND changed_at < now() - interval '1 minute'

-- name: overdue_moves
SELECT * FROM bookings
WHERE account_id = current_account() AND calendar_id = $1 AND moving_to IS NOT NULL AND held_until < now()

-- name: release
UPDATE bookings SET moving_to = NULL, held_until = NULL
WHERE account_id = current_account() AND id = $1 AND status = 'confirmed' AND held_until < now()

-- name: get
SELECT * FROM bookings WHERE account_id = current_account() AND id = $1 AND status <> 'pending'

-- name: find
SELECT * FROM bookings
WHERE account_id = current_account() AND status <> 'pending' AND NOT is_test AND (reference = $1 OR id BETWEEN $2 AND $3)
ORDER BY reference = $1 DESC, "end" DESC LIMIT 2

-- name: list
SELECT * FROM bookings
WHERE account_id = current_account() AND status <> 'pending' AND NOT is_test AND ($1 OR status = 'confirmed')
  AND ($2::timestamptz IS NULL OR "end" > $2) AND ($3::timestamptz IS NULL OR start < $3)
  AND ($4::text IS NULL OR number = $4) AND ($5::uuid IS NULL OR calendar_id = $5) AND ($6::uuid IS NULL OR line_id = $6)
ORDER BY start, id

-- name: of_call
SELECT * FROM bookings WHERE account_id = current_account() AND session_id = $1 AND status <> 'pending' ORDER BY start

-- name: upcoming_of_calls
SELECT * FROM bookings
WHERE account_id = current_account() AND session_id = ANY($1::uuid[]) AND status = 'confirmed' AND "end" > now()
ORDER BY start

-- name: erase
DELETE FROM bookings
WHERE account_id = current_account() AND (
    session_id = $1 OR number = $2
    OR session_id IN (SELECT session_id FROM calls WHERE account_id = current_account() AND number = $2)
)
RETURNING id

-- name: erase_one
DELETE FROM bookings WHERE account_id = current_account() AND id = $1

-- name: drop_unconfirmed
-- For the operator, as are the rest. Without a connection there is no move to undo.
WITH released AS (
    UPDATE bookings SET moving_to = NULL, held_until = NULL
    WHERE status = 'confirmed' AND held_until < now() AND calendar_id NOT IN (SELECT calendar_id FROM calendar_connections)
)
DELETE FROM bookings WHERE status = 'pending' AND held_until < now()

-- name: expire
-- Retention counts from when a booking is over or cancelled, so one that is ahead outlives its call's words.
DELETE FROM bookings WHERE id IN (
    SELECT bookings.id FROM bookings LEFT JOIN lines ON lines.id = line_id
    WHERE is_test AND session_id IS NULL
       OR CASE status WHEN 'cancelled' THEN changed_at ELSE "end" END < now() - make_interval(
           days => CASE WHEN lines.id IS NULL THEN retention_days ELSE (options ->> 'retention_days')::integer END
       )
)

-- name: halt
-- What was being written when a backup was made may have been confirmed since, so the server's events are left alone.
UPDATE bookings SET event_url = CASE WHEN status <> 'pending' THEN event_url END, moving_to = NULL,
    held_until = CASE WHEN status = 'pending' THEN now() END
WHERE held_until IS NOT NULL
