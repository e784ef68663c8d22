-- What the owner calls them, such as "plumber". No call is told it.
ALTER TABLE contacts ADD COLUMN note text NOT NULL DEFAULT '';

-- People who are rung in turn, for one objective.
CREATE TABLE call_lists (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    -- The channel on which the agent started it, where its grant must still hold. Null if the owner did.
    granted_on text,
    line text NOT NULL,
    brief jsonb NOT NULL,
    consent text,
    most_tries integer NOT NULL,
    retry_minutes integer NOT NULL,
    state text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'paused', 'cancelled', 'done')),
    -- Why it waits or was paused, in the product's own words and with nobody's name or number.
    reason text,
    waits_until timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CREATE INDEX call_lists_running ON call_lists (account_id) WHERE state = 'running';
CALL keep_to_account('call_lists');
CALL log_deletions('call_lists');

CREATE TABLE call_list_entries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    list_id uuid NOT NULL,
    position integer NOT NULL,
    number text NOT NULL,
    -- From a file. A contact's name is joined by the number.
    name text,
    variables jsonb NOT NULL DEFAULT '{}',
    state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'ringing', 'done')),
    -- Those that are over.
    tries integer NOT NULL DEFAULT 0,
    not_before timestamptz,
    -- The latest call, from which its results are read.
    session_id uuid,
    outcome text,
    problem text,
    UNIQUE (list_id, number),
    FOREIGN KEY (account_id, list_id) REFERENCES call_lists (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE SET NULL (session_id)
);
CREATE UNIQUE INDEX call_list_entries_ringing ON call_list_entries (list_id) WHERE state = 'ringing';
CREATE INDEX call_list_entries_by_number ON call_list_entries (account_id, number);
CREATE INDEX call_list_entries_by_session ON call_list_entries (session_id);
CALL keep_to_account('call_list_entries');
CALL log_deletions('call_list_entries', 'pg_trigger_depth() = 0');

-- What a file said of someone goes with their call's words, and they are not rung again.
CREATE FUNCTION clear_list_entry() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE call_list_entries
    SET name = NULL, variables = '{}', problem = NULL, not_before = NULL,
        outcome = CASE state WHEN 'done' THEN outcome ELSE 'erased' END, state = 'done'
    WHERE session_id = NEW.session_id;
    RETURN NULL;
END $$;
CREATE TRIGGER clear_list_entry AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status IN ('withdrawn', 'erased'))
    EXECUTE FUNCTION clear_list_entry();
