-- name: own_numbers
SELECT ARRAY(
    SELECT phone_number FROM accounts WHERE id = current_account() AND phone_number IS NOT NULL
    UNION SELECT number FROM owner_numbers WHERE account_id = current_account()
    UNION SELECT number FROM lines WHERE account_id = current_account()
)

-- name: calls
-- Also those from a number that their contact no longer has, unless it has gone to another.
SELECT session_id AS id, number, contact_id,
       channel = 'phone_verified' AND contact_id IS NOT DISTINCT FROM $2 AS verified
FROM calls JOIN sessions ON sessions.id = session_id
WHERE calls.account_id = current_account() AND (
    number = ANY($1) OR contact_id = $2 AND number <> ALL($3::text[]) AND NOT EXISTS (
        SELECT FROM contact_numbers AS known WHERE known.account_id = current_account() AND known.number = calls.number
    )
)
ORDER BY created_at

-- name: bookings
SELECT id, name FROM bookings WHERE account_id = current_account() AND (number = ANY($1) OR session_id = ANY($2))

-- name: names_given
SELECT name, session_id FROM bookings WHERE account_id = current_account() AND (number = ANY($1) OR session_id = ANY($2))
UNION
SELECT name, session_id FROM remembered_callers WHERE account_id = current_account() AND number = ANY($1)
UNION
SELECT name, claimed.session_id FROM remembered_callers JOIN remembered_calls AS claimed ON caller_id = id
WHERE claimed.account_id = current_account() AND number = ANY($1)
UNION
SELECT name, session_id FROM call_list_entries
WHERE account_id = current_account() AND number = ANY($1) AND name IS NOT NULL
UNION
-- Another field of this kind may ask for a child's name, or a doctor's.
SELECT answer ->> 'value', session_id FROM call_intake, jsonb_array_elements(answers) AS answer
WHERE account_id = current_account() AND session_id = ANY($2) AND answer ->> 'kind' = 'name'
  AND answer ->> 'name' ~* '^(full[ _-])?name$' AND answer ->> 'value' IS NOT NULL
ORDER BY 1

-- name: names_of_others
SELECT name FROM contacts WHERE account_id = current_account() AND id IS DISTINCT FROM $2
UNION SELECT name FROM bookings WHERE account_id = current_account() AND number <> ALL($1) AND number IS NOT NULL
UNION SELECT name FROM remembered_callers WHERE account_id = current_account() AND number <> ALL($1)
UNION SELECT name FROM call_list_entries WHERE account_id = current_account() AND number <> ALL($1) AND name IS NOT NULL

-- name: with_other_numbers
SELECT id FROM bookings WHERE account_id = current_account() AND number <> ALL($1) AND number IS NOT NULL

-- name: remembered
SELECT id FROM remembered_callers WHERE account_id = current_account() AND number = ANY($1) AND name <> ALL($2)

-- name: memories
-- Those that only they may be told, and those that were learned from their calls.
SELECT id FROM memories
WHERE account_id = current_account() AND (
    contacts = ARRAY[$1::uuid] OR evidence_session_id = ANY($2)
    OR id IN (SELECT made_id FROM proposals WHERE account_id = current_account() AND kind = 'memory' AND sources && $2)
)

-- name: scheduled
SELECT ARRAY(SELECT id FROM schedules WHERE account_id = current_account() AND call ->> 'number' = ANY($1)),
       ARRAY(SELECT id FROM runs WHERE account_id = current_account() AND call ->> 'number' = ANY($1))

-- name: live
SELECT id FROM sessions WHERE account_id = current_account() AND id = ANY($1) AND status <> 'ended'

-- name: not_taken
SELECT id FROM sessions WHERE account_id = current_account() AND id = ANY($1) AND status = 'pending'

-- name: upcoming
SELECT * FROM bookings
WHERE account_id = current_account() AND id = ANY($1) AND status = 'confirmed' AND "end" > now() AND NOT is_test
ORDER BY start

-- name: counts
WITH items AS (
    SELECT id FROM inbox_items WHERE account_id = current_account() AND (session_id = ANY($1) OR booking_id = ANY($2))
)
SELECT (SELECT count(*) FROM turns WHERE session_id = ANY($1)) AS turns,
       (SELECT count(*) FROM call_messages WHERE session_id = ANY($1)) AS messages,
       (SELECT count(*) FROM call_intake WHERE session_id = ANY($1)) AS intake,
       (SELECT count(*) FROM items) AS inbox_items,
       (SELECT count(*) FROM inbox_notes WHERE item_id IN (TABLE items) AND action = 'note') AS inbox_notes,
       (
           SELECT count(*) FROM call_transfers
           WHERE account_id = current_account() AND (session_id = ANY($1) OR target = ANY($3))
       ) AS transfers,
       (SELECT count(*) FROM call_list_entries WHERE account_id = current_account() AND number = ANY($3)) AS list_entries,
       (SELECT count(pin_hash) FROM remembered_callers WHERE id = ANY($4)) AS pins

-- name: inbox_notes
SELECT notes.id, notes.at, notes.text FROM inbox_notes AS notes JOIN inbox_items AS items ON items.id = item_id
WHERE notes.account_id = current_account() AND (items.session_id = ANY($1) OR booking_id = ANY($2)) AND notes.action = 'note'
ORDER BY notes.at

-- name: sent
SELECT ARRAY(
    SELECT DISTINCT coalesce(name, 'their own telephone')
    FROM deliveries LEFT JOIN destinations ON destinations.id = destination_id
    WHERE deliveries.account_id = current_account() AND status IN ('sent', 'sending')
      AND (session_id = ANY($1) OR subject = ANY($2))
    ORDER BY 1
)

-- name: messages
SELECT session_id, at, text, confirmed FROM call_messages
WHERE account_id = current_account() AND session_id = ANY($1) ORDER BY at

-- name: recognitions
SELECT name, wording, method, agreed_at, pin_hash IS NOT NULL AS has_pin FROM remembered_callers
WHERE account_id = current_account() AND id = ANY($1) ORDER BY agreed_at

-- name: booked
SELECT * FROM bookings WHERE account_id = current_account() AND id = ANY($1) AND status <> 'pending' ORDER BY start

-- name: delete_runs
DELETE FROM runs WHERE account_id = current_account() AND id = ANY($1)

-- name: detach_bookings
UPDATE bookings SET session_id = NULL WHERE account_id = current_account() AND id = ANY($1) AND session_id = ANY($2)

-- name: delete_bookings
DELETE FROM bookings WHERE account_id = current_account() AND id = ANY($1)

-- name: forget
DELETE FROM remembered_callers WHERE account_id = current_account() AND id = ANY($1)

-- name: delete_calls
DELETE FROM sessions WHERE account_id = current_account() AND id = ANY($1)

-- name: reject_proposals
UPDATE proposals SET status = 'rejected', decided_at = now()
WHERE account_id = current_account() AND id = ANY($1) AND status IN ('pending', 'recorded')
