-- name: page
-- The page is chosen first, from an index, so that only its own calls are read. With $1, those items whatever they are.
WITH page AS MATERIALIZED (
    SELECT * FROM inbox_items AS item
    WHERE account_id = current_account() AND CASE WHEN $1::uuid[] IS NULL THEN repeat_of IS NULL ELSE id = ANY($1) END
      AND state = ANY($2::text[]) AND ('done' = ANY($2) OR state <> 'done') AND kind = ANY($3::text[])
      AND ($4::uuid IS NULL OR line_id = $4) AND ($5::uuid IS NULL OR assigned_to = $5)
      AND (NOT $6 OR assigned_to IS NULL) AND (NOT $7 OR urgency = 'urgent') AND ($8::timestamptz IS NULL OR at >= $8)
      AND ($9::uuid IS NULL OR session_id IN (SELECT id FROM sessions WHERE agent_id = $9))
      AND ($10::text IS NULL OR id = ANY(ARRAY(
          SELECT coalesce(repeat_of, id) FROM inbox_items JOIN calls USING (session_id)
          WHERE calls.account_id = current_account() AND number = $10
      )))
      AND ($11::boolean IS NULL OR (listed_first, at, id) < ($11, $12::timestamptz, $13::uuid))
    ORDER BY listed_first DESC, at DESC, id DESC
    LIMIT $14
), called AS MATERIALIZED (
    -- Without the OFFSET, the planner reads every call to find those of the page.
    SELECT id, calls.* FROM page,
        LATERAL (SELECT line_number, number, contact_id FROM calls WHERE session_id = page.session_id OFFSET 0) AS calls
), named AS MATERIALIZED (
    SELECT id, name FROM contacts WHERE id = ANY(ARRAY(SELECT contact_id FROM called))
)
SELECT page.*, coalesce(booking.line_number, called.line_number) AS line_number,
       coalesce(called.number, booking.number) AS number,
       -- The number also names someone who became a contact after the call.
       coalesce(named.name, names_with_number(called.number)) AS contact,
       assignee.name AS assignee, finisher.name AS finished_by,
       CASE WHEN booking.id IS NOT NULL THEN to_jsonb(booking) END AS booking,
       ARRAY(
           SELECT jsonb_build_object('at', at, 'text', text, 'confirmed', confirmed) FROM call_messages
           WHERE kind = 'message' AND session_id = page.session_id ORDER BY at
       ) AS messages,
       CASE kind WHEN 'question' THEN questions_of(page.session_id) ELSE '{}' END AS questions,
       intake_of(page.session_id, true) AS intake, intake_of(page.session_id, false) AS unconfirmed_intake,
       ARRAY(
           SELECT jsonb_build_object('session_id', session_id, 'at', at, 'number', number)
           FROM inbox_items JOIN calls USING (session_id) WHERE repeat_of = page.id ORDER BY at DESC LIMIT 20
       ) AS repeats,
       (SELECT 1 + count(*) FROM inbox_items WHERE repeat_of = page.id) AS times,
       (SELECT count(*) FROM inbox_notes WHERE item_id = page.id AND action = 'note') AS notes
FROM page LEFT JOIN called ON called.id = page.id
    LEFT JOIN bookings AS booking ON booking.id = booking_id
    LEFT JOIN named ON named.id = called.contact_id
    LEFT JOIN members AS assignee ON assignee.id = assigned_to
    LEFT JOIN members AS finisher ON finisher.id = done_by
ORDER BY listed_first DESC, page.at DESC, page.id DESC

-- name: between
SELECT DISTINCT coalesce(repeat_of, id) FROM inbox_items WHERE account_id = current_account() AND id BETWEEN $1 AND $2 LIMIT 2

-- name: of_calls
SELECT DISTINCT coalesce(repeat_of, id) FROM inbox_items WHERE account_id = current_account() AND session_id = ANY($1::uuid[])

-- name: counts
SELECT count(*) AS open, count(*) FILTER (WHERE state = 'new') AS new, count(*) FILTER (WHERE listed_first) AS urgent,
       count(*) FILTER (WHERE assigned_to = $1) AS mine
FROM inbox_items WHERE account_id = current_account() AND repeat_of IS NULL AND state <> 'done'

-- name: mark
-- It differs whenever something in the inbox does: also when an item is erased, or a call back is answered or ends.
SELECT concat(
    (SELECT max(changed_at) FROM inbox_items WHERE account_id = current_account()),
    (SELECT count(*) FROM inbox_items WHERE account_id = current_account() AND repeat_of IS NULL AND state <> 'done'),
    (
        SELECT md5(string_agg(concat(answered_at, end_reason), '' ORDER BY sessions.id))
        FROM inbox_notes JOIN sessions ON sessions.id = call_session_id JOIN calls ON session_id = call_session_id
        WHERE inbox_notes.account_id = current_account() AND call_session_id IS NOT NULL AND at > now() - interval '2 hours'
    )
)

-- name: history
SELECT inbox_notes.id, at, action, author, author_id, text, CASE WHEN sessions.id IS NOT NULL THEN jsonb_build_object(
    'session_id', sessions.id, 'answered_at', answered_at, 'ended_at', ended_at, 'end_reason', end_reason, 'problem', problem
) END AS call
FROM inbox_notes LEFT JOIN sessions ON sessions.id = call_session_id LEFT JOIN calls ON session_id = call_session_id
WHERE inbox_notes.account_id = current_account() AND item_id = $1
ORDER BY at

-- name: lock
SELECT FROM inbox_items WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: record
WITH item AS (UPDATE inbox_items SET changed_at = now() WHERE account_id = current_account() AND id = $1 RETURNING id)
INSERT INTO inbox_notes (id, item_id, action, author, text, call_session_id, author_id)
SELECT coalesce($7, gen_random_uuid()), id, $2, $3, $4, $5, $6 FROM item

-- name: remove_note
DELETE FROM inbox_notes WHERE account_id = current_account() AND id = $1 AND action = 'note'

-- name: mark_seen
-- Not one that has come up again since it was read.
WITH seen AS (
    UPDATE inbox_items AS item SET state = 'seen' FROM unnest($1::uuid[], $2::timestamptz[]) AS shown (id, at)
    WHERE account_id = current_account() AND item.id = shown.id AND item.at <= shown.at AND state = 'new'
    RETURNING item.id
)
INSERT INTO inbox_notes (item_id, action, author) SELECT id, 'seen', $3 FROM seen RETURNING item_id

-- name: set_state
UPDATE inbox_items SET state = $2, done_by = $3 WHERE account_id = current_account() AND id = $1

-- name: assign
UPDATE inbox_items SET assigned_to = $2, taken_at = CASE WHEN $3 THEN now() END WHERE account_id = current_account() AND id = $1

-- name: set_urgency
UPDATE inbox_items SET urgency = $2 WHERE account_id = current_account() AND id = $1 AND urgency <> $2 RETURNING true

-- name: add_missed
-- Someone who only hung up early has an item already if they asked or booked something.
INSERT INTO inbox_items (line_id, kind, session_id, reason, at)
SELECT line, $2, $1, $3::text, $4 FROM inbox_line($1) AS line
WHERE $3 <> 'hung_up' OR NOT EXISTS (SELECT FROM inbox_items WHERE session_id = $1)
ON CONFLICT DO NOTHING
RETURNING id

-- name: lock_repeats
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent inbox ' || current_account(), 0))

-- name: missed_before
-- All withheld numbers count as one caller.
SELECT id FROM inbox_items JOIN calls USING (session_id)
WHERE inbox_items.account_id = current_account() AND repeat_of IS NULL AND state <> 'done' AND id <> $1
  AND kind = $2 AND inbox_items.line_id = $3 AND number IS NOT DISTINCT FROM $4
ORDER BY at LIMIT 1

-- name: fold
-- Not one that somebody has worked on.
WITH repeat AS (
    UPDATE inbox_items SET repeat_of = $2
    WHERE account_id = current_account() AND id = $1 AND repeat_of IS NULL AND state = 'new' AND assigned_to IS NULL
      AND NOT EXISTS (SELECT FROM inbox_notes WHERE item_id = $1 AND author IS NOT NULL)
      AND NOT EXISTS (SELECT FROM inbox_items WHERE repeat_of = $1)
      AND EXISTS (SELECT FROM inbox_items WHERE id = $2 AND repeat_of IS NULL FOR NO KEY UPDATE)
    RETURNING at, urgency
)
UPDATE inbox_items AS item
SET at = greatest(item.at, repeat.at), state = 'new', urgency = CASE repeat.urgency WHEN 'urgent' THEN 'urgent' ELSE item.urgency END
FROM repeat WHERE account_id = current_account() AND id = $2

-- name: answered
-- The open items of these calls, if no question of theirs or of their repeats is left.
SELECT id FROM inbox_items AS item
WHERE account_id = current_account() AND state <> 'done' AND id IN (
    SELECT coalesce(repeat_of, id) FROM inbox_items WHERE kind = 'question' AND session_id = ANY($1::uuid[])
) AND NOT EXISTS (
    SELECT FROM inbox_items AS part JOIN turns USING (session_id)
    WHERE (part.id = item.id OR part.repeat_of = item.id) AND unanswered AND NOT settled
)
