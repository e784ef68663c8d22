-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent schedules ' || current_account(), 0))

-- name: count
SELECT count(*) FROM schedules WHERE account_id = current_account() AND next_at IS NOT NULL

-- name: add
INSERT INTO schedules (agent_id, name, brief, call, timing, catch_up, timeout_seconds, next_at, reminder, destination_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
RETURNING id

-- name: same
SELECT id FROM schedules
WHERE account_id = current_account() AND agent_id = $1 AND brief = $2 AND call IS NOT DISTINCT FROM $3::jsonb
  AND timing = $4::jsonb AND reminder = $5 AND destination_id IS NOT DISTINCT FROM $6
  AND paused_by IS NULL AND next_at IS NOT NULL

-- name: change
UPDATE schedules
SET (name, brief, call, timing, catch_up, timeout_seconds, next_at, reminder, destination_id)
    = ($2, $3, $4, $5, $6, $7, $8, $9, $10)
WHERE account_id = current_account() AND id = $1

-- name: list
SELECT schedules.*, agents.name AS agent, agents.state AS agent_state,
       (SELECT name FROM destinations WHERE id = destination_id) AS destination
FROM schedules JOIN agents ON agents.id = agent_id
WHERE schedules.account_id = current_account() AND ($1::uuid IS NULL OR agent_id = $1) AND ($2 OR next_at IS NOT NULL)
ORDER BY paused_by IS NOT NULL, next_at, schedules.created_at

-- name: find
-- A name goes before an id that it happens to be the start of.
SELECT schedules.*, agents.name AS agent, agents.state AS agent_state,
       (SELECT name FROM destinations WHERE id = destination_id) AS destination
FROM schedules JOIN agents ON agents.id = agent_id
WHERE schedules.account_id = current_account() AND ($2::uuid IS NULL OR agent_id = $2)
  AND (lower(schedules.name) = lower($1) OR starts_with(schedules.id::text, lower($1)))
ORDER BY lower(schedules.name) = lower($1) IS TRUE DESC
LIMIT 2
FOR NO KEY UPDATE OF schedules

-- name: hold
SELECT true FROM schedules WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: get
SELECT schedules.*, agents.name AS agent, agents.state AS agent_state,
       (SELECT name FROM destinations WHERE id = destination_id) AS destination
FROM schedules JOIN agents ON agents.id = agent_id
WHERE schedules.account_id = current_account() AND schedules.id = $1

-- name: take_due
SELECT schedules.*, agents.name AS agent, agents.state AS agent_state, clock_timestamp() AS now
FROM schedules JOIN agents ON agents.id = agent_id
WHERE schedules.account_id = current_account() AND schedules.id = $1 AND paused_by IS NULL AND next_at <= now()
FOR NO KEY UPDATE OF schedules SKIP LOCKED

-- name: advance
UPDATE schedules
SET next_at = $2, skipped_at = CASE WHEN $4::text IS NULL THEN skipped_at ELSE $3 END,
    skipped_because = coalesce($4, skipped_because)
WHERE account_id = current_account() AND id = $1

-- name: pause
UPDATE schedules SET paused_by = $2 WHERE account_id = current_account() AND id = $1

-- name: resume
UPDATE schedules SET paused_by = NULL, next_at = $2 WHERE account_id = current_account() AND id = $1

-- name: remove
DELETE FROM schedules WHERE account_id = current_account() AND id = $1

-- name: busy
SELECT EXISTS (
    SELECT FROM runs WHERE account_id = current_account() AND schedule_id = $1 AND status IN ('queued', 'running')
)

-- name: call_off
-- A call's run may be between two tries at dialling.
UPDATE runs SET status = 'cancelled', ended_at = now()
WHERE account_id = current_account() AND schedule_id = $1 AND (status = 'queued' OR (status = 'running' AND kind = 'call'))

-- name: reminders_waiting
SELECT * FROM notices WHERE account_id = current_account() AND kind = $1 AND read_at IS NULL
ORDER BY created_at DESC LIMIT $2

-- name: due
-- For the operator, as are the next two. Calls go first, since someone waits for them.
SELECT account_id, id FROM schedules WHERE paused_by IS NULL AND next_at <= now()
ORDER BY call IS NULL, NOT reminder, next_at LIMIT 1000

-- name: late_calls
-- One that has had an attempt may have been dialled, which its next attempt finds out.
SELECT account_id, id FROM runs
WHERE status = 'queued' AND kind = 'call' AND attempts = 0 AND due_at < now() - make_interval(secs => $1)

-- name: halt
UPDATE schedules SET paused_by = 'restore' WHERE paused_by IS NULL AND next_at IS NOT NULL RETURNING id
