-- name: counts
-- A chat counts once, and a run's sessions with the run.
WITH its_sessions AS (
    SELECT id, channel, is_chat FROM sessions
    WHERE account_id = current_account() AND agent_id = $1 AND started_at IS NOT NULL AND chat_id IS NULL
), its_calls AS (
    SELECT session_id FROM calls JOIN sessions ON sessions.id = session_id
    WHERE sessions.account_id = current_account() AND agent_id = $1
)
SELECT (SELECT count(*) FROM its_sessions WHERE channel IN ('owner_voice', 'owner_text')) AS conversations,
       (SELECT count(*) FROM its_calls) AS calls,
       (SELECT count(*) FROM call_messages JOIN its_calls USING (session_id)) AS messages_from_callers,
       (SELECT count(*) FROM memories WHERE account_id = current_account() AND agent_id = $1 AND NOT shared) AS memories,
       (SELECT count(*) FROM memories WHERE account_id = current_account() AND agent_id = $1 AND shared)
           AS memories_shared_with_other_agents,
       (SELECT count(*) FROM reference_documents WHERE account_id = current_account() AND agent_id = $1) AS documents,
       (SELECT count(*) FROM skills WHERE account_id = current_account() AND agent_id = $1) AS skills,
       (SELECT count(*) FROM plans WHERE account_id = current_account() AND agent_id = $1) AS plans,
       (SELECT count(*) FROM schedules WHERE account_id = current_account() AND agent_id = $1) AS schedules,
       (SELECT count(*) FROM runs WHERE account_id = current_account() AND agent_id = $1 AND chat_id IS NULL) AS runs,
       (SELECT count(*) FROM call_lists WHERE account_id = current_account() AND agent_id = $1) AS call_lists

-- name: obstacles
SELECT ARRAY(SELECT number FROM lines WHERE account_id = current_account() AND agent_id = $1 ORDER BY number) AS numbers,
       EXISTS (
           SELECT FROM sessions
           WHERE account_id = current_account() AND agent_id = $1
             AND status = 'active' AND heartbeat_at > now() - make_interval(secs => $2)
       ) OR EXISTS (
           SELECT FROM runs WHERE account_id = current_account() AND agent_id = $1 AND status = 'running'
       ) AS is_busy,
       EXISTS (
           SELECT FROM agent_declarations
           WHERE account_id = current_account() AND agent_id = $1 AND hosted_until > now()
       ) AS is_hosted

-- name: hold
SELECT FROM agents WHERE account_id = current_account() AND id = $1 FOR UPDATE

-- name: delete_sessions
-- With those in which other agents did what it delegated, as when one conversation is deleted.
WITH RECURSIVE family AS (
    SELECT id FROM sessions WHERE account_id = current_account() AND agent_id = $1
    UNION
    SELECT run_events.session_id
    FROM family JOIN runs ON parent_session_id = family.id JOIN run_events ON run_id = runs.id
    WHERE runs.account_id = current_account() AND run_events.session_id IS NOT NULL
)
DELETE FROM sessions WHERE account_id = current_account() AND id IN (TABLE family)

-- name: delete
WITH its_variables AS (
    DELETE FROM secrets WHERE account_id = current_account() AND starts_with(name, $2)
), its_notices AS (
    DELETE FROM notices WHERE account_id = current_account() AND starts_with(subject, $1::uuid::text)
)
DELETE FROM agents WHERE account_id = current_account() AND id = $1
