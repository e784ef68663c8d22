-- name: page
SELECT m.session_id, m.id, item.id AS item_id, m.at, number, text, confirmed, seen_at AS read_at,
       coalesce(contacts.name, names_with_number(number)) AS contact,
       intake_of(m.session_id, true) AS intake, intake_of(m.session_id, false) AS unconfirmed_intake
FROM call_messages AS m JOIN calls USING (session_id) LEFT JOIN contacts ON contacts.id = contact_id
    LEFT JOIN inbox_items AS item ON item.session_id = m.session_id AND kind = 'message'
-- A test's messages have no item, and are found only by their call.
WHERE m.account_id = current_account() AND CASE WHEN $1::uuid IS NULL THEN item.id IS NOT NULL ELSE m.session_id = $1 END
  AND (NOT $2 OR state = 'new')
  AND m.at <= coalesce($3::timestamptz, 'infinity') AND ($3 IS NULL OR (m.at, m.session_id, m.id) < ($3, $4, $5))
ORDER BY m.at DESC, m.session_id DESC, m.id DESC
LIMIT $6

-- name: mark
WITH marked AS (
    UPDATE inbox_items SET state = CASE WHEN $2 THEN 'seen' ELSE 'new' END
    WHERE account_id = current_account() AND kind = 'message' AND ($1::uuid IS NULL OR session_id = $1) AND (state = 'new') = $2
    RETURNING id
)
INSERT INTO inbox_notes (item_id, action, author) SELECT id, CASE WHEN $2 THEN 'seen' ELSE 'reopened' END, $3 FROM marked
