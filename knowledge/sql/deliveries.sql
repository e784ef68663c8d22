-- name: account
SELECT current_account()

-- name: announce
WITH call AS (
    SELECT line_id, number, is_test, started_at FROM sessions LEFT JOIN calls ON session_id = sessions.id
    WHERE sessions.account_id = current_account() AND sessions.id = $5
)
INSERT INTO deliveries (destination_id, event, subject, occasion, session_id, due_at)
SELECT destinations.id, $1::text, $3, $4, $5, now() + $7::interval FROM destinations LEFT JOIN call ON true
WHERE account_id = current_account() AND $2 = ANY(events) AND is_test IS NOT true
  AND (lines = '{}' OR coalesce(coalesce($6, line_id) = ANY(lines), true))
  AND coalesce(started_at, now()) >= restored_at
  -- Someone who does not get through rings again and again.
  AND NOT ($1::text = 'missed_call' AND EXISTS (
      SELECT FROM deliveries AS earlier JOIN calls USING (session_id)
      WHERE earlier.account_id = current_account() AND destination_id = destinations.id AND event = 'missed_call'
        AND earlier.created_at > now() - interval '1 hour' AND calls.number IS NOT DISTINCT FROM call.number
  ))
ON CONFLICT DO NOTHING
RETURNING id

-- name: add_test
INSERT INTO deliveries (destination_id, event, subject) VALUES ($1, 'test', gen_random_uuid()) RETURNING id

-- name: lock_callers
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent sms ' || current_account(), 0))

-- name: to_callers
-- In the last 24 hours: to this number from any line, and to any number from this line.
SELECT count(*) FILTER (WHERE number = $1) AS to_number, count(*) FILTER (WHERE line_id = $2) AS from_line
FROM deliveries JOIN calls USING (session_id)
WHERE deliveries.account_id = current_account() AND destination_id IS NULL AND status <> 'dropped'
  AND created_at > now() - interval '1 day'

-- name: add_for_caller
INSERT INTO deliveries (session_id, event, subject, language, due_at)
SELECT id, $2::text, $3::text, $4, now() + $5::interval FROM sessions
WHERE account_id = current_account() AND id = $1 AND NOT is_test AND NOT EXISTS (
    -- One that still waits will tell of the booking as it is by then. A call's messages get one between them.
    SELECT FROM deliveries WHERE session_id = $1 AND destination_id IS NULL AND event = $2::text AND subject = $3::text
      AND (status = 'waiting' OR event = 'message')
)
RETURNING id

-- name: list
SELECT deliveries.*, destinations.name AS destination
FROM deliveries LEFT JOIN destinations ON destinations.id = destination_id
WHERE deliveries.account_id = current_account() AND ($1::uuid IS NULL OR deliveries.id = $1)
  AND ($2::uuid IS NULL OR session_id = $2) AND (NOT $3 OR (problem IS NOT NULL AND status <> 'dropped'))
  AND ($4::timestamptz IS NULL OR (deliveries.created_at, deliveries.id) < ($4, $5::uuid))
ORDER BY deliveries.created_at DESC, deliveries.id DESC
LIMIT $6

-- name: hold
SELECT greatest(due_at - now(), '0') FROM deliveries
WHERE account_id = current_account() AND id = $1 AND status IN ('waiting', 'sending')
FOR UPDATE

-- name: begin
UPDATE deliveries SET status = 'sending', attempts = attempts + 1, due_at = now() + $2::interval
WHERE account_id = current_account() AND id = $1

-- name: settle
UPDATE deliveries SET status = $2, problem = $3, due_at = now() + $4::interval, attempted_at = clock_timestamp()
WHERE account_id = current_account() AND id = $1

-- name: sent_in_a_day
SELECT count(*) FROM deliveries
WHERE account_id = current_account() AND destination_id = $1 AND status = 'sent' AND attempted_at > now() - interval '1 day'

-- name: retry
UPDATE deliveries SET status = 'waiting', attempts = 0, due_at = now()
WHERE account_id = current_account() AND status IN ('failed', 'waiting') AND problem IS NOT NULL AND event <> 'test'
  -- A caller would not expect a confirmation days later.
  AND (destination_id IS NOT NULL OR created_at > now() - interval '1 day')
  AND ($1::uuid IS NULL OR destination_id = $1)
RETURNING id

-- name: calls_between
SELECT session_id FROM calls JOIN sessions ON sessions.id = session_id
WHERE sessions.account_id = current_account() AND NOT is_test AND direction = 'inbound'
  AND started_at > $1::timestamptz - interval '1 day' AND ended_at > $1 AND ended_at <= $2
  AND ($3::uuid[] = '{}' OR line_id = ANY($3))

-- name: message
SELECT * FROM call_messages WHERE account_id = current_account() AND session_id = $1 AND id = $2

-- name: halt
-- For the operator, as is the next. An urgent item may have been taken since the backup was made.
WITH urgent AS (UPDATE inbox_items SET alert_at = NULL, alerts = greatest(alerts, 1) WHERE waiting_since IS NOT NULL)
UPDATE deliveries SET status = 'failed', problem = $1 WHERE status IN ('waiting', 'sending')

-- name: forget_old
DELETE FROM deliveries WHERE created_at < now() - interval '90 days'
