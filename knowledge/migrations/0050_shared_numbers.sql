-- Several contacts may have one number, as a household has one landline.
ALTER TABLE contact_numbers DROP CONSTRAINT contact_numbers_pkey, ADD PRIMARY KEY (account_id, number, contact_id);
DROP TRIGGER log_deletion ON contact_numbers;
CALL log_deletions('contact_numbers');

-- Such as "Ann Lee / Bob Lee", since the number does not say which of them it was.
CREATE FUNCTION names_with_number(wanted text) RETURNS text LANGUAGE sql STABLE STRICT AS $$
    SELECT string_agg(name, ' / ' ORDER BY name) FROM contacts
    WHERE id = ANY(ARRAY(SELECT contact_id FROM contact_numbers WHERE account_id = current_account() AND number = wanted))
$$;
GRANT EXECUTE ON FUNCTION names_with_number TO voice_agent_staff;

CREATE OR REPLACE FUNCTION forget_with_contact() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM remembered_callers WHERE account_id = OLD.account_id AND number = OLD.number
      AND NOT EXISTS (SELECT FROM contact_numbers WHERE account_id = OLD.account_id AND number = OLD.number);
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION transfers_of(wanted uuid) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_agg(jsonb_build_object(
        'id', t.id, 'way', way, 'list_name', list_name, 'target', target, 'contact', names_with_number(target),
        'started_at', t.started_at, 'connected_at', connected_at, 'ended_at', coalesce(t.ended_at, sessions.ended_at),
        'outcome', coalesce(outcome, CASE WHEN sessions.status = 'ended' THEN 'failed' END), 'problem', problem
    ) ORDER BY t.started_at), '[]')
    FROM call_transfers AS t JOIN sessions ON sessions.id = t.session_id
    WHERE t.account_id = current_account() AND t.session_id = wanted
$$;

CREATE OR REPLACE VIEW history_sessions WITH (security_invoker) AS
SELECT sessions.account_id, sessions.id AS session_id, agent_id, agents.name AS agent,
       CASE WHEN imported_as IS NULL THEN channel ELSE 'imported' END AS channel,
       imported_as, speakers, started_at, end_reason, direction, calls.number,
       -- The number also names someone who became a contact after the call.
       coalesce(contacts.name, names_with_number(calls.number)) AS contact,
       answered_at, ended_at, problem, summary, result,
       channel NOT IN ('phone', 'phone_verified', 'owner_phone') OR consent_status IS NOT DISTINCT FROM 'granted'
           AS speech_kept
FROM sessions
JOIN agents ON agents.id = agent_id
LEFT JOIN calls ON calls.session_id = sessions.id
LEFT JOIN contacts ON contacts.id = calls.contact_id
WHERE started_at IS NOT NULL AND NOT is_test;
