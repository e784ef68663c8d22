-- A call's answers to its line's fields. Those that the caller confirmed are kept whatever the call's consent, as a
-- confirmed message is. The others are speech like any other.
CREATE TABLE call_intake (
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    confirmed boolean NOT NULL,
    at timestamptz NOT NULL,
    answers jsonb NOT NULL,
    PRIMARY KEY (session_id, confirmed),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('call_intake');
CREATE TRIGGER consent BEFORE INSERT OR UPDATE ON call_intake
    FOR EACH ROW WHEN (NOT NEW.confirmed) EXECUTE FUNCTION refuse_speech_without_consent('at');

CREATE FUNCTION intake_of(uuid, boolean) RETURNS jsonb LANGUAGE sql STABLE
    AS $$ SELECT coalesce((SELECT answers FROM call_intake WHERE session_id = $1 AND confirmed = $2), '[]') $$;

-- What the call settled about being remembered, so that the question is asked once.
ALTER TABLE calls ADD COLUMN recognition text CHECK (recognition IN ('agreed', 'declined', 'forgotten'));

-- Someone who agreed to be recognised by a line. They are no contact: the owner does not vouch for them.
CREATE TABLE remembered_callers (
    id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account(),
    line_id uuid NOT NULL,
    number text NOT NULL,
    name text NOT NULL,
    greet_by_name boolean NOT NULL,
    -- The record of their consent. They are forgotten when this call is erased.
    session_id uuid NOT NULL,
    wording text NOT NULL,
    method text NOT NULL,
    agreed_at timestamptz NOT NULL,
    -- It is set once. Another PIN is another row, so that a restore cannot bring an old one back.
    pin_hash bytea,
    pin_day date,
    pin_tries integer NOT NULL DEFAULT 0,
    UNIQUE (account_id, id),
    UNIQUE (account_id, number, line_id),
    FOREIGN KEY (account_id, line_id) REFERENCES lines (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CREATE INDEX remembered_callers_of_call ON remembered_callers (session_id);
CALL keep_to_account('remembered_callers');
CALL log_deletions('remembered_callers');

-- The calls on which their PIN was chosen or keyed. It opens no other, whatever number that came from.
CREATE TABLE remembered_calls (
    session_id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account(),
    caller_id uuid NOT NULL,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, caller_id) REFERENCES remembered_callers (account_id, id) ON DELETE CASCADE
);
CREATE INDEX remembered_calls_of_caller ON remembered_calls (caller_id);
CALL keep_to_account('remembered_calls');

CREATE FUNCTION callers_follow_consent() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM call_intake WHERE session_id = NEW.session_id AND (NOT confirmed OR NEW.consent_status = 'erased');
    DELETE FROM remembered_callers WHERE session_id = NEW.session_id AND NEW.consent_status = 'erased';
    RETURN NULL;
END $$;
CREATE TRIGGER callers_follow_consent AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status <> 'granted')
    EXECUTE FUNCTION callers_follow_consent();

CREATE FUNCTION forget_with_contact() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM remembered_callers WHERE account_id = OLD.account_id AND number = OLD.number;
    RETURN NULL;
END $$;
CREATE TRIGGER forget_with_contact AFTER DELETE ON contact_numbers
    FOR EACH ROW EXECUTE FUNCTION forget_with_contact();
