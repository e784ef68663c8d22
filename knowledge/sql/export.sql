-- name: memories
SELECT status, kind, audience, text, created_at FROM memories
WHERE account_id = current_account() AND agent_id = $1
ORDER BY status, created_at

-- name: conversations
SELECT sessions.id, channel, started_at, end_reason, imported_as, direction, number, contacts.name AS contact,
       consent_status, summary
FROM sessions LEFT JOIN calls ON session_id = sessions.id LEFT JOIN contacts ON contacts.id = contact_id
WHERE sessions.account_id = current_account() AND agent_id = $1 AND started_at IS NOT NULL AND NOT is_test
ORDER BY started_at

-- name: spoken
SELECT at, role, speaker, text FROM turns WHERE account_id = current_account() AND session_id = $1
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
