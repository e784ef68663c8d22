-- name: list
SELECT callers.*, lines.number AS line_number, pin_hash IS NOT NULL AS has_pin
FROM remembered_callers AS callers JOIN lines ON lines.id = line_id
WHERE callers.account_id = current_account() AND ($1::uuid IS NULL OR line_id = $1)
  AND ($2::text IS NULL OR callers.number = $2)
  AND ($3::timestamptz IS NULL OR (agreed_at, callers.id) < ($3, $4))
ORDER BY agreed_at DESC, callers.id DESC
LIMIT $5

-- name: has_refused
SELECT recognition <> 'agreed' FROM calls JOIN sessions ON sessions.id = session_id
WHERE calls.account_id = current_account() AND line_id = $1 AND number = $2 AND recognition IS NOT NULL
  AND consent_status <> 'erased' AND NOT is_test
ORDER BY started_at DESC
LIMIT 1

-- name: settle
UPDATE calls SET recognition = $2
FROM sessions
WHERE calls.account_id = current_account() AND session_id = $1 AND sessions.id = $1 AND NOT is_test
  AND consent_status <> 'erased' AND number IS NOT NULL
RETURNING line_id, number

-- name: remove_earlier
DELETE FROM remembered_callers
WHERE account_id = current_account() AND line_id = $1 AND number = $2 AND agreed_at < $3
  AND ($4 OR pin_hash IS NULL)

-- name: add
-- A spool may land it after a later call on which they asked to be forgotten.
INSERT INTO remembered_callers (id, line_id, number, name, greet_by_name, session_id, wording, method, agreed_at)
SELECT $1::uuid, id, $3, $4, $5, $6, $7, $8, $9 FROM lines
WHERE account_id = current_account() AND id = $2 AND NOT EXISTS (
    SELECT FROM calls JOIN sessions ON sessions.id = session_id
    WHERE calls.account_id = current_account() AND number = $3 AND line_id = $2 AND recognition = 'forgotten'
      AND started_at > $9
)
ON CONFLICT DO NOTHING

-- name: set_pin
UPDATE remembered_callers SET pin_hash = $2 WHERE account_id = current_account() AND id = $1 AND pin_hash IS NULL
RETURNING true

-- name: claim_call
INSERT INTO remembered_calls (session_id, caller_id)
SELECT $2, id FROM remembered_callers WHERE account_id = current_account() AND id = $1
ON CONFLICT DO NOTHING

-- name: forget
DELETE FROM remembered_callers
WHERE account_id = current_account() AND (id = $1 OR number = $2) AND ($3::uuid IS NULL OR line_id = $3)
RETURNING id

-- name: spend_pin_try
WITH today AS (SELECT (now() AT TIME ZONE time_zone)::date AS day FROM accounts WHERE id = current_account())
UPDATE remembered_callers SET pin_tries = CASE WHEN pin_day = day THEN pin_tries + 1 ELSE 1 END, pin_day = day
FROM today
WHERE account_id = current_account() AND id = $1 AND (pin_day IS DISTINCT FROM day OR pin_tries < $2)
RETURNING pin_hash

-- name: refund_pin_try
UPDATE remembered_callers SET pin_tries = greatest(pin_tries - 1, 0) WHERE account_id = current_account() AND id = $1

-- name: own_calls
SELECT session_id FROM remembered_calls WHERE account_id = current_account() AND caller_id = $1

-- name: calls_of_contact
-- Not those on which someone else at the contact's number keyed a PIN of their own.
SELECT session_id FROM calls JOIN sessions ON sessions.id = session_id
WHERE calls.account_id = current_account() AND number = ANY($2) AND contact_id = $1 AND channel <> 'owner_phone'
  AND NOT EXISTS (SELECT FROM remembered_calls AS theirs WHERE theirs.session_id = calls.session_id)

-- name: open_messages
SELECT m.at, text FROM call_messages AS m JOIN inbox_items USING (session_id)
WHERE m.account_id = current_account() AND session_id = ANY($1) AND line_id = $2 AND confirmed
  AND kind = 'message' AND state = 'new'
ORDER BY m.at DESC
