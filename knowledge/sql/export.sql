-- name: memories
SELECT status, kind, sensitivity, audience, text, created_at FROM memories
WHERE account_id = current_account() AND agent_id = $1
ORDER BY status, created_at

-- name: conversations
-- Each reply in a chat has a session of its own.
SELECT sessions.id, channel, is_chat, sessions.name, started_at, end_reason, imported_as, direction, number,
       coalesce(contacts.name, names_with_number(number)) AS contact, consent_status, consent_answer, summary
FROM sessions LEFT JOIN calls ON session_id = sessions.id LEFT JOIN contacts ON contacts.id = contact_id
WHERE sessions.account_id = current_account() AND agent_id = $1 AND started_at IS NOT NULL AND NOT is_test
  AND chat_id IS NULL
ORDER BY started_at

-- name: spoken
SELECT at, role, speaker, text FROM turns
WHERE account_id = current_account() AND session_id = ANY($1::uuid || ARRAY(SELECT id FROM sessions WHERE chat_id = $1))
UNION ALL
-- A chat's message that no runner took.
SELECT created_at, 'user', NULL, brief FROM runs
WHERE account_id = current_account() AND chat_id = $1 AND kind = 'chat'
  AND NOT EXISTS (SELECT FROM turns WHERE turns.session_id = runs.session_id)
UNION ALL
SELECT read_at, 'notice', NULL, text FROM notices WHERE account_id = current_account() AND chat_id = $1
UNION ALL
SELECT at, CASE WHEN confirmed THEN 'message' ELSE 'unconfirmed message' END, NULL, text
FROM call_messages WHERE account_id = current_account() AND session_id = $1
UNION ALL
SELECT at, CASE WHEN confirmed THEN 'intake' ELSE 'unconfirmed intake' END, NULL, (
    SELECT string_agg(format('%s: %s', answer ->> 'name', coalesce(answer ->> 'value', 'not given')), '; ')
    FROM jsonb_array_elements(answers) AS answer
)
FROM call_intake WHERE account_id = current_account() AND session_id = $1
ORDER BY at, role DESC
