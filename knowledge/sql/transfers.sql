-- name: add
INSERT INTO call_transfers (id, session_id, way, list_name, target, room, participants, problem, outcome, ended_at)
VALUES (
    $1, $2, $3, $4, $5, $6, $7, $8::text,
    CASE WHEN $8::text IS NOT NULL THEN 'refused' END, CASE WHEN $8::text IS NOT NULL THEN clock_timestamp() END
)
RETURNING *

-- name: progress
UPDATE call_transfers
SET outcome = $2, problem = $3, connected_at = coalesce(connected_at, $4), ended_at = coalesce(ended_at, $5)
WHERE account_id = current_account() AND id = $1

-- name: dials_today
-- All withheld numbers count as one caller.
SELECT (now() AT TIME ZONE (SELECT time_zone FROM accounts WHERE id = current_account()))::date AS day,
       count(*) AS dials, count(*) FILTER (WHERE number IS NOT DISTINCT FROM $1) AS for_caller
FROM call_transfers JOIN calls USING (session_id)
WHERE call_transfers.account_id = current_account() AND way = 'phone' AND outcome IS DISTINCT FROM 'refused'
  AND started_at >= (SELECT date_trunc('day', now(), time_zone) FROM accounts WHERE id = current_account())

-- name: open
SELECT t.* FROM sessions JOIN call_transfers AS t ON session_id = sessions.id
WHERE sessions.account_id = current_account() AND status = 'active' AND ($1::uuid IS NULL OR session_id = $1)
  AND way = $2 AND outcome IS NULL
ORDER BY t.started_at

-- name: get
SELECT * FROM call_transfers WHERE account_id = current_account() AND id = $1

-- name: mark_seen
UPDATE call_transfers SET seen = true WHERE account_id = current_account() AND id = $1

-- name: admit
UPDATE call_transfers AS t SET participants = participants || $2::text, seen = true
FROM sessions
WHERE t.account_id = current_account() AND t.id = $1 AND way = 'console' AND outcome IS NULL
  AND sessions.id = session_id AND status = 'active'
RETURNING t.*

-- name: listeners
-- One that its job has not taken up within a minute never will be.
SELECT count(*) FROM call_transfers
WHERE account_id = current_account() AND session_id = $1 AND way = 'listener' AND ended_at IS NULL
  AND (outcome IS NOT NULL OR started_at > now() - interval '1 minute')
