-- A file that the runner stores, a part at a time.
CREATE TABLE imports (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('history', 'memories')),
    total integer NOT NULL,
    imported integer NOT NULL DEFAULT 0,
    known integer NOT NULL DEFAULT 0,
    differing integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('imports');

-- The rows that are still to be stored.
CREATE TABLE import_parts (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    import_id uuid NOT NULL,
    position integer NOT NULL,
    rows jsonb NOT NULL,
    UNIQUE (import_id, position),
    FOREIGN KEY (account_id, import_id) REFERENCES imports (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('import_parts');

-- For the replies that were written with a memory at hand.
CREATE INDEX turns_that_recalled ON turns (account_id) WHERE recalled <> '{}';

-- The id of zeros stands for the owner, who chose to have this turn forgotten.
CREATE TRIGGER log_turn_forgotten AFTER UPDATE OF outdated_by ON passages FOR EACH ROW
    WHEN (
        '00000000-0000-0000-0000-000000000000' = ANY(NEW.outdated_by)
        AND '00000000-0000-0000-0000-000000000000' <> ALL(OLD.outdated_by)
    )
    EXECUTE FUNCTION log_erasure('turn_forgotten', 'session_id turn_id');
