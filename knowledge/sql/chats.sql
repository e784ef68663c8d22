-- name: begin
INSERT INTO sessions (id, agent_id, channel, is_chat, status, end_reason, started_at, ended_at, staging)
VALUES (gen_random_uuid(), $1, 'owner_text', true, 'ended', 'idle', now(), now(), $2)
RETURNING id

-- name: find
SELECT id, agent_id FROM sessions
WHERE account_id = current_account() AND is_chat AND NOT is_test
  AND CASE WHEN $1::uuid IS NULL THEN agent_id = $2 ELSE id = $1 END
ORDER BY ended_at DESC LIMIT 1

-- name: list
SELECT sessions.id, agent_id, agents.name AS agent, sessions.name, started_at, ended_at AS written_at,
       (SELECT left(brief, 200) FROM runs WHERE chat_id = sessions.id ORDER BY created_at LIMIT 1) AS first_words
FROM sessions JOIN agents ON agents.id = agent_id
WHERE sessions.account_id = current_account() AND is_chat AND NOT is_test AND ($1::uuid IS NULL OR sessions.id = $1)
  AND ($2::uuid IS NULL OR agent_id = $2) AND ($3::timestamptz IS NULL OR (ended_at, sessions.id) < ($3, $4::uuid))
ORDER BY ended_at DESC, sessions.id DESC LIMIT $5

-- name: rename
UPDATE sessions SET name = $2 WHERE account_id = current_account() AND id = $1 AND is_chat

-- name: turns
SELECT * FROM turns WHERE account_id = current_account() AND session_id = ANY($1::uuid[]) ORDER BY at, role DESC

-- name: tool_events
SELECT * FROM tool_events WHERE account_id = current_account() AND session_id = ANY($1::uuid[]) ORDER BY at

-- name: answer
UPDATE runs SET reply = $3, question = NULL
WHERE account_id = current_account() AND id = $1 AND status = 'running' AND question = $2
RETURNING true

-- name: under_way
SELECT id FROM runs WHERE account_id = current_account() AND chat_id = $1 AND status IN ('queued', 'running')
ORDER BY created_at

-- name: take_notices
-- A subagent's answer is left to the conversation that asked, while that is live or was written in within the hour.
-- A reminder is left to a live spoken conversation, which says it.
UPDATE notices SET read_at = clock_timestamp(), chat_id = $1
WHERE account_id = current_account() AND read_at IS NULL AND NOT EXISTS (
    SELECT FROM runs JOIN sessions ON sessions.id = parent_session_id
    WHERE runs.session_id = notices.session_id AND notices.kind = 'run_result'
      AND (
          (sessions.status = 'active' AND channel = 'owner_voice')
          OR EXISTS (
              SELECT FROM sessions AS asker
              WHERE asker.id = sessions.chat_id AND asker.id <> $1 AND asker.ended_at > now() - interval '1 hour'
          )
      )
) AND NOT (kind = 'reminder' AND EXISTS (
    SELECT FROM sessions
    WHERE sessions.account_id = current_account() AND status = 'active' AND channel = 'owner_voice' AND NOT is_test
))
RETURNING *

-- name: so_far
SELECT role, text FROM (
    SELECT *, sum(length(text)) OVER (ORDER BY at DESC, role) AS newer FROM (
        SELECT at, role, text FROM turns JOIN sessions ON sessions.id = session_id
        WHERE turns.account_id = current_account() AND chat_id = $1
        UNION ALL
        SELECT read_at, 'notice', text FROM notices WHERE account_id = current_account() AND chat_id = $1
    ) AS said
) AS counted
WHERE newer <= $2
ORDER BY at, role DESC

-- name: tools_used
SELECT DISTINCT tool FROM tool_events JOIN sessions ON sessions.id = session_id
WHERE tool_events.account_id = current_account() AND chat_id = $1 AND tool_events.status IN ('ok', 'outcome_unknown')

-- name: notices
SELECT * FROM notices WHERE account_id = current_account() AND chat_id = $1 ORDER BY read_at

-- name: forget_if_empty
DELETE FROM sessions
WHERE account_id = current_account() AND id = $1 AND is_chat
  AND NOT EXISTS (SELECT FROM runs WHERE chat_id = $1) AND NOT EXISTS (SELECT FROM notices WHERE chat_id = $1)
