-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent runs ' || current_account(), 0))

-- name: create
INSERT INTO runs (
    agent_id, kind, brief, timeout_seconds, request_key, chat_id, parent_run_id, parent_session_id, root_run_id,
    root_session_id, depth, inherited, schedule_id, due_at, call, about_id, proposal_id, dry_run, read_callers
)
SELECT agent_id, kind, brief, timeout_seconds, request_key, chat_id, parent_run_id, parent_session_id, root_run_id,
       root_session_id, coalesce(depth, 0), inherited, schedule_id, due_at, call, about_id, proposal_id,
       coalesce(dry_run, false), coalesce(read_callers, false)
FROM jsonb_populate_record(NULL::runs, $1)
ON CONFLICT (account_id, request_key) DO NOTHING
RETURNING id

-- name: with_key
SELECT id FROM runs WHERE account_id = current_account() AND request_key = $1

-- name: between
SELECT runs.*, agents.name AS agent FROM runs JOIN agents ON agents.id = agent_id
WHERE runs.account_id = current_account() AND runs.id BETWEEN $1 AND $2 LIMIT 2

-- name: recent
SELECT runs.*, agents.name AS agent FROM runs JOIN agents ON agents.id = agent_id
WHERE runs.account_id = current_account() AND ($1::uuid IS NULL OR agent_id = $1)
  AND ($2::text IS NULL OR kind = $2) AND ($3::text IS NULL OR status = $3) AND ($5::uuid IS NULL OR schedule_id = $5)
  AND ($6::uuid IS NULL OR chat_id = $6) AND ($7::timestamptz IS NULL OR (runs.created_at, runs.id) < ($7, $8::uuid))
ORDER BY runs.created_at DESC, runs.id DESC LIMIT $4

-- name: of_session
SELECT runs.*, agents.name AS agent FROM runs JOIN agents ON agents.id = agent_id
WHERE runs.account_id = current_account() AND session_id = $1

-- name: is_for_a_call
SELECT root.kind = 'call' FROM runs JOIN runs AS root ON root.id = coalesce(runs.root_run_id, runs.id)
WHERE runs.account_id = current_account() AND runs.session_id = $1

-- name: children
SELECT runs.*, agents.name AS agent FROM runs JOIN agents ON agents.id = agent_id
WHERE runs.account_id = current_account() AND parent_run_id = $1 ORDER BY runs.created_at

-- name: lineage
-- From the root run, or else from the subagents of the root conversation.
WITH RECURSIVE family AS (
    SELECT id FROM runs WHERE account_id = current_account() AND (id = $1 OR parent_session_id = $2)
    UNION
    SELECT runs.id FROM runs JOIN family ON parent_run_id = family.id
)
SELECT runs.id, parent_run_id, agents.name AS agent, kind, status, left(brief, 200) AS brief
FROM runs JOIN agents ON agents.id = agent_id
WHERE runs.account_id = current_account() AND runs.id IN (TABLE family) ORDER BY runs.created_at

-- name: events
SELECT * FROM run_events WHERE account_id = current_account() AND run_id = $1 ORDER BY id

-- name: take
SELECT true FROM runs WHERE account_id = current_account() AND id = $1 AND may_start(runs) FOR NO KEY UPDATE

-- name: begin
WITH attempt AS (
    INSERT INTO sessions (id, agent_id, channel, chat_id, room, participant, status, started_at, heartbeat_at)
    VALUES ($2, $3, $4, $5, 'run-' || $2::uuid, '', 'active', now(), now())
    RETURNING *
), begun AS (
    UPDATE runs SET status = 'running', session_id = $2, attempts = attempts + 1, started_at = coalesce(started_at, now())
    WHERE account_id = current_account() AND id = $1
)
SELECT * FROM attempt

-- name: write
UPDATE runs SET output = $2 WHERE account_id = current_account() AND session_id = $1 AND status = 'running'

-- name: mark_acted
UPDATE runs SET acted = true WHERE account_id = current_account() AND session_id = $1 AND status = 'running'
RETURNING true

-- name: mark_read_callers
UPDATE runs SET read_callers = true WHERE account_id = current_account() AND id = $1

-- name: mark_briefing
UPDATE runs SET briefing = true, read_callers = true WHERE account_id = current_account() AND id = $1

-- name: send_report
INSERT INTO deliveries (destination_id, event, subject)
SELECT destination_id, $3, $2 FROM schedules
WHERE account_id = current_account() AND id = $1 AND destination_id IS NOT NULL
ON CONFLICT DO NOTHING
RETURNING id

-- name: ask
UPDATE runs SET question = $2, reply = NULL
FROM (
    SELECT id, reply FROM runs WHERE account_id = current_account() AND session_id = $1 AND status = 'running'
    FOR NO KEY UPDATE
) AS before
WHERE runs.id = before.id
RETURNING before.reply

-- name: in_hand
SELECT count(*) FROM runs
WHERE account_id = current_account() AND status IN ('queued', 'running')
  AND (status = 'running' OR (kind IN ('subagent', 'assessment') AND may_start(runs)))

-- name: finish
UPDATE runs SET status = $2, output = $3, error = $4, question = NULL, reply = NULL, ended_at = now()
WHERE account_id = current_account() AND session_id = $1 AND status = 'running'
RETURNING id

-- name: give_up
UPDATE runs SET status = 'failed', error = $2, ended_at = now()
WHERE account_id = current_account() AND id = $1 AND status = 'queued'
RETURNING true

-- name: cancel
WITH RECURSIVE family AS (
    SELECT $1::uuid AS id UNION SELECT runs.id FROM runs JOIN family ON parent_run_id = family.id
)
UPDATE runs SET status = 'cancelled', question = NULL, reply = NULL, ended_at = now()
WHERE account_id = current_account() AND id IN (TABLE family) AND status IN ('queued', 'running')
RETURNING id

-- name: next_in_chat
WITH touched AS (UPDATE sessions SET ended_at = now() WHERE account_id = current_account() AND id = $1)
SELECT id, account_id, agent_id, kind, attempts FROM runs
WHERE account_id = current_account() AND chat_id = $1 AND status = 'queued' AND may_start(runs)

-- name: forget_loss
DELETE FROM notices WHERE account_id = current_account() AND kind = 'session_lost' AND session_id = $1

-- name: queue_again
-- The attempt leaves its chat, which would otherwise hold the owner's message twice.
WITH again AS (
    UPDATE runs SET status = 'queued', output = '', question = NULL, reply = NULL
    WHERE account_id = current_account() AND session_id = $1 AND status = 'running' AND NOT acted
    RETURNING session_id
)
UPDATE sessions SET chat_id = NULL WHERE id IN (TABLE again)

-- name: orphans
-- For the operator, as are the next two.
SELECT runs.account_id, session_id, acted, attempts, kind FROM runs JOIN sessions ON sessions.id = session_id
WHERE runs.status = 'running' AND sessions.status = 'ended'

-- name: startable
-- Without those that are in the queue already.
SELECT id, account_id, agent_id, kind, attempts FROM runs
WHERE status = 'queued' AND may_start(runs) AND NOT EXISTS (
    SELECT FROM pgqueuer WHERE dedupe_key = runs.id || ' ' || runs.attempts AND status IN ('queued', 'picked')
)
ORDER BY created_at LIMIT 500

-- name: halt
UPDATE runs
SET status = 'cancelled', question = NULL, reply = NULL, ended_at = now(),
    error = 'It was under way when a backup was made, and may have been done since.'
WHERE status IN ('queued', 'running')
