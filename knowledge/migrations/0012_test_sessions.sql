-- A session that plays a scenario. `staging` holds what stands in for the outside world, and is null for a real one.
ALTER TABLE sessions
    ADD COLUMN staging jsonb,
    ADD COLUMN is_test boolean GENERATED ALWAYS AS (staging IS NOT NULL) STORED;

-- A call that was held, or that asks a question of its own, ends in a later turn than it began.
ALTER TABLE tool_events ADD COLUMN ended_at timestamptz;

CREATE FUNCTION stage_session() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Whichever runner takes a turn of a test's chat, that turn is a test too.
    NEW.staging := coalesce(NEW.staging, (SELECT staging FROM sessions WHERE id = NEW.chat_id));
    IF NEW.staging IS NOT NULL THEN
        -- No turn is ever past this watermark, so consolidation finds nothing to read.
        NEW.consolidated_to := 'infinity';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER staging BEFORE INSERT ON sessions FOR EACH ROW WHEN (NEW.staging IS NOT NULL OR NEW.chat_id IS NOT NULL)
    EXECUTE FUNCTION stage_session();

-- Neither the owner nor a role hears of a test, whichever code or trigger would tell them.
CREATE FUNCTION drop_news_of_tests() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN NOT EXISTS (SELECT FROM sessions WHERE id = NEW.session_id AND is_test) THEN NEW END;
END $$;
CREATE TRIGGER staging BEFORE INSERT ON notices FOR EACH ROW WHEN (NEW.session_id IS NOT NULL)
    EXECUTE FUNCTION drop_news_of_tests();
CREATE TRIGGER staging BEFORE INSERT ON agent_events FOR EACH ROW WHEN (NEW.session_id IS NOT NULL)
    EXECUTE FUNCTION drop_news_of_tests();

-- History and learning's evidence find their sessions here.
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
LEFT JOIN contacts ON contacts.id = coalesce(calls.contact_id, known.contact_id)
WHERE started_at IS NOT NULL AND NOT is_test;
