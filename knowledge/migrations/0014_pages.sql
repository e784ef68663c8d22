-- So that a page of sessions or of history reads no more rows as the account grows.
CREATE INDEX sessions_imported ON sessions (account_id, started_at DESC) WHERE imported_as IS NOT NULL;
CREATE INDEX sessions_with_others ON sessions (account_id, ended_at, started_at)
    WHERE channel IN ('phone', 'phone_verified') OR imported_as IS NOT NULL;
CREATE INDEX calls_without_speech ON calls (account_id, answered_at) WHERE consent_status <> 'granted';

-- With CASE for coalesce: under row security, Postgres will not look a coalesce up in an index.
CREATE OR REPLACE VIEW history_sessions WITH (security_invoker) AS
SELECT sessions.account_id, sessions.id AS session_id, agent_id, agents.name AS agent,
       CASE WHEN imported_as IS NULL THEN channel ELSE 'imported' END AS channel,
       imported_as, speakers, started_at, end_reason,
       direction, calls.number, contacts.name AS contact, answered_at, ended_at, problem, summary, result,
       channel NOT IN ('phone', 'phone_verified') OR consent_status IS NOT DISTINCT FROM 'granted' AS speech_kept
FROM sessions
JOIN agents ON agents.id = agent_id
LEFT JOIN calls ON calls.session_id = sessions.id
-- For someone who became a contact after the call.
LEFT JOIN contact_numbers AS known ON (known.account_id, known.number) = (calls.account_id, calls.number)
LEFT JOIN contacts ON contacts.id = CASE WHEN calls.contact_id IS NULL THEN known.contact_id ELSE calls.contact_id END
WHERE started_at IS NOT NULL AND NOT is_test;
