-- name: add
INSERT INTO call_lists (agent_id, granted_on, line, brief, consent, most_tries, retry_minutes, state)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
RETURNING id

-- name: add_entries
INSERT INTO call_list_entries (list_id, position, number, name, variables)
SELECT $1, position, one ->> 'number', one ->> 'name', one -> 'variables'
FROM jsonb_array_elements($2::jsonb) WITH ORDINALITY AS given (one, position)

-- name: list
SELECT call_lists.*, people, finished
FROM call_lists, LATERAL (
    SELECT count(*) AS people, count(*) FILTER (WHERE state = 'done') AS finished
    FROM call_list_entries WHERE list_id = call_lists.id
) AS counted
WHERE account_id = current_account() AND starts_with(id::text, $1)
  AND ($2::timestamptz IS NULL OR (created_at, id) < ($2, $3))
ORDER BY created_at DESC, id DESC
LIMIT $4

-- name: lock
SELECT true FROM call_lists WHERE account_id = current_account() AND id = $1 FOR UPDATE

-- name: entries
SELECT entry.id, list_id, entry.position, entry.number, coalesce(entry.name, contacts.name) AS name, variables, entry.state,
       entry.name IS NOT NULL AS named_by_file, tries, not_before, session_id, outcome, problem,
       call_lists.brief ->> 'objective' AS objective
FROM call_list_entries AS entry JOIN call_lists ON call_lists.id = list_id
    -- The call greets them by this name, so a number that several share gives none.
    LEFT JOIN contacts ON contacts.id = (
        SELECT (array_agg(contact_id))[1] FROM contact_numbers AS known
        WHERE (known.account_id, known.number) = (entry.account_id, entry.number) HAVING count(*) = 1
    )
WHERE entry.account_id = current_account() AND (list_id = $1 OR entry.number = ANY($2::text[]))
ORDER BY call_lists.created_at, entry.position

-- name: rename
UPDATE call_lists SET name = $2 WHERE account_id = current_account() AND id = $1

-- name: set_state
UPDATE call_lists SET state = $2, reason = $3, waits_until = $4 WHERE account_id = current_account() AND id = $1

-- name: set_entry
-- Unless that try has been settled meanwhile.
UPDATE call_list_entries
SET state = $3, tries = $4, not_before = $5, session_id = $6, outcome = $7, problem = $8
WHERE account_id = current_account() AND id = $1 AND tries = $2 AND state <> 'done'

-- name: note_call
UPDATE call_list_entries SET state = 'ringing', session_id = $3
WHERE account_id = current_account() AND id = $1 AND tries = $2 AND state <> 'done'

-- name: unfinished_like
SELECT id FROM call_lists
WHERE account_id = current_account() AND state IN ('running', 'paused') AND brief = $1::jsonb
  AND ARRAY(SELECT number FROM call_list_entries WHERE list_id = call_lists.id ORDER BY position) = $2::text[]

-- name: remove
DELETE FROM call_lists WHERE account_id = current_account() AND id = $1

-- name: erase
DELETE FROM call_list_entries WHERE account_id = current_account() AND number = ANY($1::text[]) RETURNING list_id

-- name: remove_empty
DELETE FROM call_lists
WHERE account_id = current_account() AND id = ANY($1::uuid[])
  AND NOT EXISTS (SELECT FROM call_list_entries WHERE list_id = call_lists.id)

-- name: due
-- A list whose call is over, or that has none and need not wait.
SELECT call_lists.account_id, call_lists.id FROM call_lists
    LEFT JOIN call_list_entries AS entry ON list_id = call_lists.id AND entry.state = 'ringing'
    LEFT JOIN sessions ON sessions.id = session_id
WHERE ($1::uuid IS NULL OR call_lists.account_id = $1)
  AND CASE WHEN entry.id IS NULL THEN call_lists.state = 'running' AND (waits_until IS NULL OR waits_until <= now())
           ELSE sessions.status IS NULL OR sessions.status = 'ended' END
ORDER BY call_lists.created_at

-- name: halt
-- For the operator.
WITH in_hand AS (
    UPDATE call_list_entries SET state = 'done', tries = tries + 1, outcome = 'failed', problem = $2
    WHERE state = 'ringing'
)
UPDATE call_lists SET state = 'paused', reason = $1, waits_until = NULL WHERE state = 'running' RETURNING id
