-- Where "ring me" rings. It proves nothing about a caller.
ALTER TABLE accounts ADD COLUMN phone_number text;

CREATE TABLE schedules (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    name text,
    -- The task; or with `call`, the words that are said to whoever answers.
    brief text NOT NULL,
    call jsonb,
    timing jsonb NOT NULL,
    catch_up text NOT NULL CHECK (catch_up IN ('skip', 'once')),
    timeout_seconds double precision,
    paused_by text CHECK (paused_by IN ('owner', 'restore', 'error')),
    -- Null once it has no more times.
    next_at timestamptz,
    -- The latest time that got no run, and why.
    skipped_at timestamptz,
    skipped_because text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CREATE UNIQUE INDEX schedules_name ON schedules (account_id, lower(name));
CREATE INDEX schedules_due ON schedules (next_at) WHERE paused_by IS NULL;
CALL keep_to_account('schedules');
CALL log_deletions('schedules');

-- A run has its own copy of the call, as it has of the brief, and outlives its schedule.
ALTER TABLE runs
    ADD COLUMN schedule_id uuid,
    ADD COLUMN due_at timestamptz,
    ADD COLUMN call jsonb,
    ADD FOREIGN KEY (account_id, schedule_id) REFERENCES schedules (account_id, id) ON DELETE SET NULL (schedule_id),
    ADD CHECK ((kind = 'call') = (call IS NOT NULL AND due_at IS NOT NULL));
CREATE INDEX runs_of_schedule ON runs (schedule_id, created_at) WHERE schedule_id IS NOT NULL;
