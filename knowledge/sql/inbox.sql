-- name: page
SELECT session_id, call_messages.id, at, number, contacts.name AS contact, text, confirmed, read_at,
       intake_of(session_id, true) AS intake, intake_of(session_id, false) AS unconfirmed_intake
FROM call_messages JOIN calls USING (session_id) LEFT JOIN contacts ON contacts.id = contact_id
WHERE call_messages.account_id = current_account() AND ($1::uuid IS NULL OR session_id = $1)
  AND ($1 IS NOT NULL OR NOT EXISTS (SELECT FROM sessions WHERE sessions.id = session_id AND is_test))
  AND (NOT $2 OR read_at IS NULL)
  AND at <= coalesce($3::timestamptz, 'infinity') AND ($3 IS NULL OR (at, session_id, call_messages.id) < ($3, $4, $5))
ORDER BY at DESC, session_id DESC, call_messages.id DESC
LIMIT $6

-- name: mark
UPDATE call_messages SET read_at = CASE WHEN $2 THEN now() END
WHERE account_id = current_account() AND ($1::uuid IS NULL OR session_id = $1) AND (read_at IS NULL) = $2
