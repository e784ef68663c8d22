-- name: invite
INSERT INTO sessions (id, agent_id, channel, room, participant, ticket_hash, ticket_expires_at, staging)
VALUES ($1, $2, $3, $4, $5, $6, now() + make_interval(secs => $7), $8)
RETURNING *

-- name: claim
UPDATE sessions SET status = 'active', started_at = now(), heartbeat_at = now()
WHERE account_id = current_account() AND ticket_hash = $1 AND room = $2
  AND status = 'pending' AND ticket_expires_at > now()
RETURNING *

-- name: invited_by
SELECT * FROM sessions WHERE account_id = current_account() AND ticket_hash = $1 AND room = $2 AND status = 'pending'

-- name: turn_owner_away
WITH ended AS (
    UPDATE sessions SET status = 'ended', started_at = now(), ended_at = now(), end_reason = 'no_worker'
    WHERE account_id = current_account() AND ticket_hash = $1 AND room = $2
      AND status = 'pending' AND channel = 'owner_voice' AND NOT is_test
    RETURNING id
)
INSERT INTO session_errors (session_id, id, at, stage, message, recovered)
SELECT id, 'no-worker', now(), 'session', $3, false FROM ended
RETURNING true

-- name: why_refused
-- No row for an account that does not exist.
SELECT sessions.id AS session_id, agent_id,
       CASE
           WHEN sessions.id IS NULL THEN 'the ticket is unknown'
           WHEN room <> $2 THEN 'the ticket is for another room'
           WHEN status <> 'pending' THEN 'the ticket was already used'
           ELSE 'the ticket has expired'
       END AS reason
FROM accounts LEFT JOIN sessions ON sessions.account_id = accounts.id AND ticket_hash = $1
WHERE accounts.id = current_account()

-- name: store_snapshot
INSERT INTO policy_snapshots (session_id, channel, policy, prompt) VALUES ($1, $2, $3, $4)

-- name: heartbeat
-- A session that was taken for lost during an outage shows by this that it is not.
WITH revived AS (
    DELETE FROM notices WHERE account_id = current_account() AND kind = 'session_lost' AND subject = $1::uuid::text
)
UPDATE sessions SET heartbeat_at = now(), status = 'active', ended_at = NULL, end_reason = NULL
WHERE account_id = current_account() AND id = $1 AND (status = 'active' OR end_reason = 'lost')

-- name: end
WITH found_again AS (
    DELETE FROM notices WHERE account_id = current_account() AND kind = 'session_lost' AND subject = $1::uuid::text
)
UPDATE sessions SET status = 'ended', ended_at = $2, end_reason = $3
WHERE account_id = current_account() AND id = $1 AND (status = 'active' OR end_reason = 'lost')

-- name: lose
-- It ends with its last sign of life.
UPDATE sessions
SET status = 'ended', end_reason = 'lost', ended_at = greatest(
    coalesce(started_at, created_at), heartbeat_at,
    (SELECT max(at) FROM turns WHERE session_id = $1),
    (SELECT max(greatest(at, ended_at)) FROM tool_events WHERE session_id = $1),
    (SELECT max(at) FROM session_errors WHERE session_id = $1),
    (SELECT max(at) FROM call_messages WHERE session_id = $1),
    (SELECT max(at) FROM call_intake WHERE session_id = $1),
    (SELECT max(created_at) FROM bookings WHERE session_id = $1),
    (SELECT greatest(answered_at, consent_at) FROM calls WHERE session_id = $1)
)
WHERE account_id = current_account() AND id = $1 AND status = 'active'
RETURNING true

-- name: lasted_until
-- A spool may land after its session was taken for lost.
UPDATE sessions SET ended_at = $2 WHERE account_id = current_account() AND id = $1 AND end_reason = 'lost' AND ended_at < $2
RETURNING true

-- name: silent
-- For the operator. Nobody could send a heartbeat while Postgres was down, so that time does not count.
SELECT account_id, id FROM sessions
WHERE status = 'active'
  AND greatest(heartbeat_at, pg_postmaster_start_time()) < now() - make_interval(secs => $1)

-- name: forget_unused
-- For the operator.
DELETE FROM sessions WHERE status = 'pending' AND started_at IS NULL AND ticket_expires_at < now() - interval '1 day'

-- name: pending_rooms
-- For the operator.
SELECT room FROM sessions WHERE status = 'pending' AND ticket_expires_at > now() - interval '1 hour'

-- name: rooms_without
-- For the operator, as are the next two.
SELECT room FROM unnest($1::text[]) AS asked (room) WHERE NOT EXISTS (SELECT FROM sessions WHERE room = asked.room)

-- name: is_live_in
SELECT EXISTS (SELECT FROM sessions WHERE room = $1 AND status = 'active')

-- name: lock_waiting
SELECT pg_try_advisory_xact_lock(hashtextextended('voice-agent waiting rooms', 0))

-- name: set_channel
UPDATE sessions SET channel = $2 WHERE account_id = current_account() AND id = $1 AND channel <> $2
