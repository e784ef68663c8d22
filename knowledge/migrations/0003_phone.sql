CREATE TABLE lines (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    number text NOT NULL UNIQUE,
    options jsonb NOT NULL,
    -- The trunk's passwords and the webhook's address and secret, encrypted.
    credentials bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('lines');

CREATE TABLE contacts (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    pin_hash bytea,
    blocked boolean NOT NULL DEFAULT false,
    pin_day date,
    pin_tries integer NOT NULL DEFAULT 0,
    -- How often that day the PIN was compared with digits that were not keyed as a try at it.
    screened_day date,
    screened integer NOT NULL DEFAULT 0,
    UNIQUE (account_id, id)
);
CALL keep_to_account('contacts');

CREATE TABLE contact_numbers (
    account_id uuid NOT NULL DEFAULT current_account(),
    number text NOT NULL,
    contact_id uuid NOT NULL,
    position bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (account_id, number),
    FOREIGN KEY (account_id, contact_id) REFERENCES contacts (account_id, id) ON DELETE CASCADE
);
CREATE INDEX contact_numbers_of_contact ON contact_numbers (contact_id);
CALL keep_to_account('contact_numbers');

-- A call is a session, whose row has its one end. The line is copied, since a call outlives it.
CREATE TABLE calls (
    session_id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account(),
    line_id uuid NOT NULL,
    line_number text NOT NULL,
    direction text NOT NULL CHECK (direction IN ('inbound', 'outbound')),
    -- Null if it was withheld.
    number text,
    contact_id uuid,
    retention_days integer,
    -- What the owner asked of an outbound call.
    brief jsonb,
    request_key text,
    -- Why it was refused or failed, in the product's own words.
    problem text,
    dialled_at timestamptz,
    answered_at timestamptz,
    consent_mode text NOT NULL,
    consent_status text NOT NULL,
    consent_wording text,
    consent_method text,
    consent_at timestamptz,
    withdrawal_method text,
    withdrawn_at timestamptz,
    message_begun boolean NOT NULL DEFAULT false,
    -- Fields of closed types, which cannot carry speech.
    result jsonb NOT NULL DEFAULT '{}',
    text_result jsonb,
    summary text,
    wrapped_up boolean NOT NULL DEFAULT false,
    UNIQUE (account_id, request_key),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, contact_id) REFERENCES contacts (account_id, id) ON DELETE SET NULL (contact_id),
    CONSTRAINT speech_needs_consent CHECK (consent_status = 'granted' OR (summary IS NULL AND text_result IS NULL))
);
CREATE INDEX calls_by_number ON calls (account_id, number);
CREATE INDEX calls_to_wrap_up ON calls (session_id) WHERE NOT wrapped_up;
CREATE INDEX calls_to_expire ON calls (session_id) WHERE retention_days IS NOT NULL AND consent_status <> 'erased';
CALL keep_to_account('calls');

-- Read back to the caller and confirmed by them, and so kept whatever the call's consent.
CREATE TABLE call_messages (
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    id text NOT NULL,
    at timestamptz NOT NULL,
    text text NOT NULL,
    read_at timestamptz,
    PRIMARY KEY (session_id, id),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('call_messages');

-- The second check, behind the recorder's. Its argument is the column with the row's time.
CREATE FUNCTION refuse_speech_without_consent() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM sessions WHERE id = NEW.session_id AND channel IN ('phone', 'phone_verified')) THEN
        -- The lock makes a withdrawal wait for this row, and so find it.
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
CREATE TRIGGER consent BEFORE INSERT OR UPDATE ON turns
    FOR EACH ROW EXECUTE FUNCTION refuse_speech_without_consent('at');
CREATE TRIGGER consent BEFORE INSERT OR UPDATE ON tool_events
    FOR EACH ROW WHEN (NEW.arguments IS NOT NULL OR NEW.result IS NOT NULL)
    EXECUTE FUNCTION refuse_speech_without_consent('at');
CREATE TRIGGER consent BEFORE INSERT OR UPDATE ON session_errors
    FOR EACH ROW WHEN (NEW.message <> '') EXECUTE FUNCTION refuse_speech_without_consent('at');
CREATE TRIGGER consent BEFORE INSERT ON approvals FOR EACH ROW EXECUTE FUNCTION refuse_speech_without_consent();

-- However consent is lost, the speech goes with it, in the same transaction.
CREATE FUNCTION follow_consent() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.consent_status IN ('granted', 'pending') AND OLD.consent_status <> 'pending' THEN
        RAISE check_violation USING MESSAGE = 'consent cannot be raised', CONSTRAINT = 'speech_needs_consent';
    END IF;
    IF NEW.consent_status <> 'granted' THEN
        NEW.summary := NULL;
        NEW.text_result := NULL;
        DELETE FROM turns WHERE session_id = NEW.session_id;
        DELETE FROM approvals WHERE session_id = NEW.session_id;
        UPDATE session_errors SET message = '' WHERE session_id = NEW.session_id;
        UPDATE tool_events
        SET arguments = NULL, result = NULL, tool = CASE reason WHEN 'there is no such tool' THEN '' ELSE tool END
        WHERE session_id = NEW.session_id;
    END IF;
    IF NEW.consent_status = 'erased' THEN
        NEW.result := '{}';
        DELETE FROM call_messages WHERE session_id = NEW.session_id;
        DELETE FROM notices WHERE session_id = NEW.session_id;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER consent BEFORE UPDATE ON calls
    FOR EACH ROW WHEN (NEW.consent_status <> OLD.consent_status) EXECUTE FUNCTION follow_consent();
