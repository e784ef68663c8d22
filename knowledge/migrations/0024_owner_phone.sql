-- From one of these numbers, and with the PIN, a call in goes on as `owner_phone`.
CREATE TABLE owner_numbers (
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    number text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (account_id, number)
);
CALL keep_to_account('owner_numbers');
CALL log_deletions('owner_numbers');

-- A new PIN is a new row, so that a restore takes the old one away as it does anything deleted.
CREATE TABLE owner_pins (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL UNIQUE DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    pin_hash bytea NOT NULL,
    tried_on date,
    tries integer NOT NULL DEFAULT 0
);
CALL keep_to_account('owner_pins');
CALL log_deletions('owner_pins');

-- The new channel has some tools by default. What the owner has denied or made to wait for a yes stays so there.
INSERT INTO grants (account_id, agent_id, channel, tool, effect, approval)
SELECT account_id, agent_id, 'owner_phone', tool, effect, approval FROM grants
WHERE channel = 'owner_voice' AND (
    effect = 'deny'
    OR approval AND tool IN (
        'end_conversation', 'get_time', 'list_schedules', 'list_skills', 'load_skill', 'read_messages',
        'search_memories', 'set_reminder'
    )
);

-- The owner's call is a call: its words need the line's consent, before the PIN and after it.
CREATE OR REPLACE FUNCTION refuse_speech_without_consent() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    session record;
BEGIN
    -- The locks make a redaction or a withdrawal wait for this row, and so find it.
    SELECT channel, redacted_at INTO session FROM sessions WHERE id = NEW.session_id FOR KEY SHARE;
    IF session.redacted_at IS NOT NULL THEN
        RAISE check_violation USING MESSAGE = 'the run is redacted', CONSTRAINT = 'speech_needs_consent';
    END IF;
    IF session.channel IN ('phone', 'phone_verified', 'owner_phone') THEN
        PERFORM FROM calls
        WHERE session_id = NEW.session_id AND consent_status = 'granted'
          AND (TG_NARGS = 0 OR consent_at <= (to_jsonb(NEW) ->> TG_ARGV[0])::timestamptz)
        FOR SHARE;
        IF NOT FOUND THEN
            RAISE check_violation USING MESSAGE = 'speech needs consent', CONSTRAINT = 'speech_needs_consent';
        END IF;
    END IF;
    RETURN NEW;
END $$;

DROP INDEX sessions_with_others;
CREATE INDEX sessions_with_others ON sessions (account_id, ended_at, started_at)
    WHERE channel IN ('phone', 'phone_verified', 'owner_phone') OR imported_as IS NOT NULL;

CREATE OR REPLACE VIEW history_sessions WITH (security_invoker) AS
SELECT sessions.account_id, sessions.id AS session_id, agent_id, agents.name AS agent,
       CASE WHEN imported_as IS NULL THEN channel ELSE 'imported' END AS channel,
       imported_as, speakers, started_at, end_reason,
       direction, calls.number, contacts.name AS contact, answered_at, ended_at, problem, summary, result,
       channel NOT IN ('phone', 'phone_verified', 'owner_phone') OR consent_status IS NOT DISTINCT FROM 'granted'
           AS speech_kept
FROM sessions
JOIN agents ON agents.id = agent_id
LEFT JOIN calls ON calls.session_id = sessions.id
-- For someone who became a contact after the call.
LEFT JOIN contact_numbers AS known ON (known.account_id, known.number) = (calls.account_id, calls.number)
LEFT JOIN contacts ON contacts.id = CASE WHEN calls.contact_id IS NULL THEN known.contact_id ELSE calls.contact_id END
WHERE started_at IS NOT NULL AND NOT is_test;
