-- name: delete
-- A run goes with its session, but not the other way round. So each attempt's session is named here.
WITH RECURSIVE family AS (
    SELECT $1::uuid AS id
    UNION
    SELECT run_events.session_id
    FROM family JOIN runs ON family.id IN (chat_id, parent_session_id, about_id) JOIN run_events ON run_id = runs.id
    WHERE runs.account_id = current_account() AND run_events.session_id IS NOT NULL
)
DELETE FROM sessions WHERE account_id = current_account() AND id IN (TABLE family)

-- name: redact
WITH RECURSIVE family AS (
    SELECT $1::uuid AS id UNION SELECT runs.id FROM runs JOIN family ON parent_run_id = family.id
)
UPDATE runs SET redacted_at = now() WHERE account_id = current_account() AND id IN (TABLE family) AND redacted_at IS NULL

-- name: begin
SAVEPOINT erasing

-- name: be_impatient
-- Well within the second after which Postgres would end one side of a deadlock.
SELECT current_setting('lock_timeout'), set_config('lock_timeout', '200ms', true)

-- name: let_go
ROLLBACK TO SAVEPOINT erasing

-- name: be_patient
SELECT set_config('lock_timeout', $1, true)
