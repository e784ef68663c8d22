-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('plans of ' || $1::uuid::text, 0))

-- name: add
INSERT INTO plans (agent_id, number, objective, priority, status, criteria, steps)
SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, $5, $6
FROM plans WHERE account_id = current_account() AND agent_id = $1
RETURNING id, number

-- name: change
UPDATE plans SET objective = $2, priority = $3, status = $4, criteria = $5, steps = $6, updated_at = clock_timestamp()
WHERE account_id = current_account() AND id = $1

-- name: log
INSERT INTO plan_events (plan_id, position, source, session_id, text)
SELECT $1, place + (
           SELECT coalesce(max(position), 0) FROM plan_events WHERE account_id = current_account() AND plan_id = $1
       ), $2, $3, text
FROM unnest($4::text[]) WITH ORDINALITY AS new (text, place)

-- name: outlines
SELECT *, count(*) OVER () AS matching FROM plans
WHERE account_id = current_account() AND agent_id = $1 AND ($2::boolean IS NULL OR is_open = $2)
  AND ($3::text IS NULL OR status = $3)
ORDER BY NOT is_open, CASE WHEN is_open THEN array_position('{urgent,high,normal,low}', priority) END,
         CASE WHEN is_open THEN number END, updated_at DESC
LIMIT $4

-- name: whole
-- Numeric, so that any number is merely not found.
SELECT *, (
           SELECT coalesce(jsonb_agg(plan_events ORDER BY position), '[]') FROM plan_events WHERE plan_id = plans.id
       ) AS events
FROM plans
WHERE account_id = current_account() AND agent_id = $1 AND ($2::numeric IS NULL OR number = $2)
ORDER BY number

-- name: remove
DELETE FROM plans WHERE account_id = current_account() AND id = $1
