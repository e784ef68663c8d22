-- The variables that a call was placed with, on their way to its worker. They do not outlast the call, whatever its
-- consent.
CREATE TABLE call_variables (
    session_id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account(),
    given jsonb NOT NULL,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('call_variables');

CREATE FUNCTION drop_variables_of_session() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM call_variables WHERE session_id = NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER drop_variables AFTER UPDATE ON sessions FOR EACH ROW
    WHEN (NEW.status = 'ended' AND OLD.status <> 'ended') EXECUTE FUNCTION drop_variables_of_session();

CREATE FUNCTION drop_variables_of_call() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM call_variables WHERE session_id = NEW.session_id;
    RETURN NULL;
END $$;
CREATE TRIGGER drop_variables AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status IN ('withdrawn', 'erased'))
    EXECUTE FUNCTION drop_variables_of_call();
