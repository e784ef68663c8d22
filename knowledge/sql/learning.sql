-- name: is_automatic
SELECT automatic FROM learning_accounts WHERE account_id = current_account()

-- name: set_automatic
INSERT INTO learning_accounts (automatic) VALUES ($1) ON CONFLICT (account_id) DO UPDATE SET automatic = $1

-- name: spent_today
SELECT calls FROM learning_accounts JOIN accounts ON id = account_id
WHERE account_id = current_account() AND day = (now() AT TIME ZONE time_zone)::date

-- name: spend
INSERT INTO learning_accounts AS old (day, calls)
SELECT (now() AT TIME ZONE time_zone)::date, 1 FROM accounts WHERE id = current_account() AND $1::bigint > 0
ON CONFLICT (account_id) DO UPDATE
SET day = excluded.day, calls = CASE old.day WHEN excluded.day THEN old.calls + 1 ELSE 1 END
WHERE old.day IS DISTINCT FROM excluded.day OR old.calls < $1
RETURNING true

-- name: consolidation
SELECT consolidates AS enabled, consolidates_calls AS calls, retention_days FROM agents
WHERE account_id = current_account() AND id = $1

-- name: set_consolidation
UPDATE agents
SET consolidates = coalesce($2, consolidates), consolidates_calls = coalesce($3, consolidates_calls),
    retention_days = nullif(coalesce($4, retention_days), 0)
WHERE account_id = current_account() AND id = $1

-- name: reflection
SELECT reflection_interval AS interval, reflects_at AS next_at FROM agents WHERE account_id = current_account() AND id = $1

-- name: set_reflection
UPDATE agents SET reflection_interval = $2, reflects_at = now() + $3::interval
WHERE account_id = current_account() AND id = $1 AND reflection_interval <> $2
RETURNING true

-- name: cancel_queued
-- Those that the owner asked for have no `due_at`.
UPDATE runs SET status = 'cancelled', ended_at = now()
WHERE account_id = current_account() AND agent_id = $1 AND kind = $2 AND status = 'queued' AND due_at IS NOT NULL

-- name: agents_to_look_at
-- For the operator.
SELECT account_id, id, consolidates, coalesce(reflects_at <= now(), false) AS reflects FROM agents
WHERE state = 'active' AND (consolidates OR reflects_at <= now())

-- name: take_reflection_time
UPDATE agents SET reflects_at = now() + $3::interval
WHERE account_id = current_account() AND id = $1 AND reflection_interval = $2 AND reflects_at <= now()
RETURNING true

-- name: has_news
SELECT NOT EXISTS (
    SELECT FROM runs
    WHERE account_id = current_account() AND agent_id = $1 AND kind = 'reflection' AND status IN ('queued', 'running')
) AND EXISTS (
    SELECT FROM turns JOIN sessions ON sessions.id = session_id
    WHERE turns.account_id = current_account() AND agent_id = $1 AND channel IN ('owner_voice', 'owner_text')
      AND imported_as IS NULL AND NOT is_test AND role = 'user' AND at > greatest(now() - interval '31 days', (
          SELECT max(started_at) FROM runs WHERE agent_id = $1 AND kind = 'reflection' AND status IN ('succeeded', 'skipped')
      ))
)

-- name: recent_turns
SELECT * FROM evidence
WHERE account_id = current_account() AND category = 'transcript' AND session_id = ANY(ARRAY(
    SELECT id FROM sessions
    WHERE account_id = current_account() AND agent_id = $1 AND channel IN ('owner_voice', 'owner_text')
      AND imported_as IS NULL AND NOT is_test AND started_at > now() - interval '31 days'
    ORDER BY started_at DESC LIMIT $2
))
ORDER BY at DESC, subject LIMIT $2

-- name: sources_of_line
SELECT unnest(sources) FROM document_revisions
WHERE account_id = current_account() AND agent_id = $1 AND kind = 'soul' AND new_line = $2

-- name: note_edit
UPDATE document_revisions SET citations = $3, sources = $4, old_line = $5, new_line = $6
WHERE account_id = current_account() AND agent_id = $1 AND kind = 'soul' AND revision = $2

-- name: unanalysed
SELECT agent_id, coalesce(chat_id, id) FROM sessions
WHERE account_id = current_account() AND id = $1 AND channel IN ('owner_voice', 'owner_text') AND redacted_at IS NULL
  AND NOT is_test
  -- A chat's turn whose runner died is tried again.
  AND (chat_id IS NULL OR end_reason <> 'lost')
  AND NOT EXISTS (
      SELECT FROM runs
      WHERE about_id = coalesce(sessions.chat_id, sessions.id) AND kind = 'analysis'
        AND (created_at > now() - interval '1 hour' OR status = 'queued')
  )

-- name: unconsolidated
SELECT conversation_id FROM unconsolidated WHERE account_id = current_account() AND agent_id = $1
GROUP BY conversation_id ORDER BY bool_or(is_call), min(ended_at)

-- name: due_conversation
-- One that could not be read is tried again after an hour, and after three failures only once it has gone on.
SELECT conversation_id FROM (
    SELECT conversation_id, bool_or(is_call) AS is_call, min(ended_at) AS since FROM unconsolidated
    WHERE account_id = current_account() AND agent_id = $1 GROUP BY conversation_id
) AS waiting JOIN sessions ON id = conversation_id
WHERE (NOT is_call OR $3) AND (NOT is_chat OR ended_at < now() - make_interval(secs => $2))
  AND NOT EXISTS (
      SELECT FROM runs
      WHERE account_id = current_account() AND agent_id = $1 AND status IN ('queued', 'running')
        AND (kind = 'consolidation' OR chat_id = conversation_id)
  )
  AND (
      SELECT count(*) FILTER (WHERE status <> 'skipped' AND runs.created_at > sessions.ended_at) < 3
             AND coalesce(max(runs.created_at) < now() - interval '1 hour', true)
      FROM runs WHERE about_id = conversation_id AND kind = 'consolidation' AND status <> 'succeeded' AND NOT dry_run
  )
ORDER BY is_call, since LIMIT 1

-- name: unread
SELECT * FROM evidence
WHERE account_id = current_account() AND category IN ('transcript', 'tool') AND at > coalesce(consolidated_to, '-infinity')
  AND session_id = ANY(ARRAY(
      SELECT session_id FROM unconsolidated WHERE account_id = current_account() AND session_id = ANY((SELECT with_parts($1))::uuid[])
  ))
ORDER BY at, subject DESC LIMIT $2

-- name: mark_read
UPDATE sessions SET consolidated_to = greatest(consolidated_to, read.at)
FROM unnest($1::uuid[], $2::timestamptz[]) AS read (id, at)
WHERE account_id = current_account() AND sessions.id = read.id

-- name: is_running
SELECT true FROM runs WHERE account_id = current_account() AND session_id = $1 AND status = 'running' FOR NO KEY UPDATE

-- name: begin_trial
SAVEPOINT trial

-- name: end_trial
ROLLBACK TO SAVEPOINT trial
