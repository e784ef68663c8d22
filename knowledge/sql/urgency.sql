-- name: accounts_with_work
-- For the operator.
SELECT account_id FROM inbox_items WHERE NOT judged
UNION SELECT account_id FROM inbox_items WHERE waiting_since IS NOT NULL AND alert_at <= now()

-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent urgency ' || current_account(), 0))

-- name: to_judge
-- On a call that goes on, the caller has $1 to take a yes back.
WITH due AS (
    SELECT item.id FROM inbox_items AS item JOIN sessions ON sessions.id = session_id
    WHERE item.account_id = current_account() AND NOT judged AND (ended_at IS NOT NULL OR at <= now() - $1::interval)
    ORDER BY at LIMIT 200
    FOR NO KEY UPDATE OF item SKIP LOCKED
)
UPDATE inbox_items SET judged = true WHERE id IN (SELECT id FROM due)
RETURNING id, coalesce(repeat_of, id) AS listed_as, urgent_by

-- name: set_ground
UPDATE inbox_items SET urgent_by = $2 WHERE account_id = current_account() AND id = $1

-- name: waiting
SELECT id, line_id, alerts, coalesce(alert_at <= now(), false) AS is_due FROM inbox_items
WHERE account_id = current_account() AND waiting_since IS NOT NULL AND ($1::uuid IS NULL OR line_id = $1)
ORDER BY waiting_since, at

-- name: sent_at_once
-- In the last hour. All withheld numbers count as one caller.
SELECT count(DISTINCT (subject, occasion)) FILTER (WHERE number IS NOT DISTINCT FROM $2),
       count(DISTINCT (subject, occasion))
FROM deliveries JOIN calls USING (session_id)
WHERE deliveries.account_id = current_account() AND event = 'urgent' AND line_id = $1
  AND created_at > now() - interval '1 hour'

-- name: add_delivery
-- While one still waits for its destination, it will tell of things as they are by then.
INSERT INTO deliveries (destination_id, event, subject, occasion, session_id)
SELECT $1::uuid, $2::text, $3::text, extract(epoch FROM now())::text, $4::uuid WHERE NOT EXISTS (
    SELECT FROM deliveries WHERE destination_id = $1 AND event = $2 AND subject = $3 AND status = 'waiting'
)
ON CONFLICT DO NOTHING
RETURNING id

-- name: advance
UPDATE inbox_items SET alerts = alerts + 1, alert_at = now() + $2::interval
WHERE account_id = current_account() AND id = $1 AND alert_at IS NOT NULL

-- name: says_the_same
-- Whether an urgent notification has, or will have, all that this ordinary one would say.
SELECT EXISTS (
    SELECT FROM deliveries AS plain
        JOIN deliveries AS urgent USING (destination_id, session_id)
        JOIN inbox_items AS item ON item.session_id = plain.session_id AND item.id::text = urgent.subject
    WHERE plain.account_id = current_account() AND plain.id = $1 AND urgent.event = 'urgent'
      AND item.kind = 'message' AND plain.event = 'message'
      AND urgent.status IN ('waiting', 'sending', 'sent') AND urgent.created_at >= plain.created_at
      AND NOT EXISTS (SELECT FROM call_intake WHERE call_intake.session_id = plain.session_id AND at > urgent.created_at)
)
