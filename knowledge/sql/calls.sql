-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent calls ' || current_account(), 0))

-- name: load
WITH today AS (
    SELECT date_trunc('day', now(), time_zone) AS began, (now() AT TIME ZONE time_zone)::date AS day
    FROM accounts WHERE id = current_account()
), recent AS (
    SELECT calls.*, status, ended_at,
           direction = 'outbound' AND started_at >= began AND (dialled_at IS NOT NULL OR status <> 'ended'
               OR end_reason NOT IN ('refused', 'no_worker', 'cancelled')) AS is_dial,
           greatest(answered_at, began) AS counted_from
    FROM sessions JOIN calls ON session_id = sessions.id, today
    WHERE sessions.account_id = current_account() AND started_at >= began - interval '1 day' AND NOT is_test
)
SELECT (SELECT day FROM today),
       count(*) FILTER (WHERE line_id = $1 AND status <> 'ended') AS calls,
       coalesce(sum(greatest(extract(epoch FROM coalesce(ended_at, now()) - counted_from), 0) / 60)
           FILTER (WHERE answered_at IS NOT NULL), 0)::float AS minutes,
       count(*) FILTER (WHERE is_dial) AS dials,
       count(*) FILTER (WHERE is_dial AND number = $2) AS dials_to_number
FROM recent

-- name: begin_session
INSERT INTO sessions (
    id, agent_id, channel, room, participant, ticket_hash, ticket_expires_at, status, started_at, heartbeat_at, staging
)
VALUES (
    $1, $2, 'phone', $3, $4, $5, now() + make_interval(secs => $6),
    CASE WHEN $5::bytea IS NULL THEN 'active' ELSE 'pending' END, now(), now(), $7
)
RETURNING *

-- name: begin
INSERT INTO calls (
    session_id, line_id, line_number, direction, number, contact_id, retention_days, brief, request_key,
    consent_mode, consent_status
)
VALUES (
    $1, $2, $3, $4, $5,
    -- A number that several contacts share is none of theirs.
    (
        SELECT (array_agg(contact_id))[1] FROM contact_numbers WHERE account_id = current_account() AND number = $5
        HAVING count(*) = 1
    ),
    $6, $7, $8, $9, $10
)

-- name: same_request
-- By its key; without one, the same brief to the same number while that call is not over.
SELECT session_id FROM calls JOIN sessions ON sessions.id = session_id
WHERE calls.account_id = current_account()
  AND CASE WHEN $1::text IS NULL THEN status <> 'ended' AND number = $2 AND brief = $3::jsonb ELSE request_key = $1 END

-- name: close_unconnected
UPDATE sessions SET status = 'ended', ended_at = now(), end_reason = $2
WHERE account_id = current_account() AND id = $1 AND (status = 'pending' OR (status = 'active' AND ticket_hash IS NULL))
RETURNING id

-- name: set_not_dialled
-- The same request may be made again, but a late repeat must not dial what the owner has cancelled.
UPDATE calls SET problem = CASE WHEN NOT cancelled THEN $2 END, request_key = CASE WHEN cancelled THEN request_key END
WHERE account_id = current_account() AND session_id = $1

-- name: set_cancelled
UPDATE calls SET cancelled = $2
WHERE account_id = current_account() AND session_id = $1 AND direction = 'outbound' AND answered_at IS NULL

-- name: list
SELECT session_id, agent_id, line_id, line_number, direction, number, contact_id, room,
       -- The number also names someone who became a contact later. A live call's prompt takes only its own contact.
       coalesce(contacts.name, CASE WHEN status = 'ended' THEN names_with_number(number) END) AS contact,
       ARRAY(
           SELECT known.contact_id FROM contact_numbers AS known
           WHERE known.account_id = current_account() AND known.number = calls.number
       ) AS contacts_with_number,
       channel = 'phone_verified' AS verified, channel = 'owner_phone' AS by_owner,
       started_at, dialled_at, answered_at, ended_at, end_reason, problem, transfers_of(sessions.id) AS transfers,
       brief, summary, message_begun, result || coalesce(text_result, '{}') AS reported,
       (
           SELECT jsonb_build_object('parts', parts) FROM session_costs AS c
           WHERE c.session_id = sessions.id AND parts IS NOT NULL
       ) AS cost,
       intake_of(session_id, true) AS intake, intake_of(session_id, false) AS unconfirmed_intake,
       jsonb_build_object(
           'mode', consent_mode, 'wording', consent_wording, 'method', consent_method, 'at', consent_at,
           'status', CASE WHEN consent_status = 'pending' AND status = 'ended' THEN 'declined' ELSE consent_status END,
           'answer', consent_answer, 'party', number, 'withdrawal_method', withdrawal_method, 'withdrawn_at', withdrawn_at
       ) AS consent,
       ARRAY(SELECT text FROM call_messages AS m WHERE m.session_id = sessions.id AND confirmed ORDER BY at) AS messages,
       ARRAY(
           SELECT text FROM call_messages AS m WHERE m.session_id = sessions.id AND NOT confirmed ORDER BY at
       ) AS unconfirmed_messages,
       ARRAY(
           SELECT jsonb_build_object('change', change, 'at', c.at, 'start', c.start, 'booking', to_jsonb(bookings))
           FROM booking_changes AS c JOIN bookings ON bookings.id = booking_id WHERE c.session_id = sessions.id ORDER BY c.at
       ) AS booking_changes,
       ARRAY(
           SELECT tool FROM tool_events AS e WHERE e.session_id = sessions.id AND tool <> ''
           GROUP BY tool
           HAVING NOT bool_or(e.status IN ('ok', 'held')) AND (array_agg(e.status ORDER BY at DESC))[1] <> 'caller_declined'
           ORDER BY min(at)
       ) AS failed_tools,
       ARRAY(
           SELECT tool FROM tool_events AS e
           WHERE e.session_id = sessions.id AND e.status IN ('ok', 'failed', 'caller_declined', 'timed_out', 'outcome_unknown')
           ORDER BY at
       ) AS tools
FROM sessions JOIN calls ON session_id = sessions.id LEFT JOIN contacts ON contacts.id = contact_id
WHERE sessions.account_id = current_account() AND started_at IS NOT NULL
  -- Said of both tables, or the planner reads every call to find a page of them.
  AND (($1::uuid[] IS NULL AND NOT is_test) OR (sessions.id = ANY($1) AND calls.session_id = ANY($1)))
  AND ($2::text IS NULL OR number = $2) AND ($3::uuid IS NULL OR agent_id = $3)
ORDER BY started_at DESC
LIMIT $4

-- name: consent
-- An answer that lands after an erasure is still the proof of what was asked.
UPDATE calls
SET consent_status = CASE consent_status WHEN 'pending' THEN $2 ELSE consent_status END,
    consent_answer = nullif($2, 'off'), consent_wording = $3, consent_method = $4, consent_at = $5
WHERE account_id = current_account() AND session_id = $1
  AND (consent_status = 'pending' OR (consent_status = 'erased' AND consent_mode <> 'off' AND consent_at IS NULL))

-- name: withdraw
-- It brings the consent's own record, which it may have overtaken.
UPDATE calls
SET consent_status = 'withdrawn', consent_wording = $2, consent_method = $3, consent_at = $4,
    withdrawal_method = $5, withdrawn_at = $6
WHERE account_id = current_account() AND session_id = $1 AND consent_status IN ('pending', 'granted')

-- name: progress
UPDATE calls
SET dialled_at = coalesce(dialled_at, $2), answered_at = coalesce(answered_at, $3), problem = coalesce($4, problem),
    message_begun = coalesce($5, message_begun),
    result = CASE consent_status WHEN 'erased' THEN result ELSE result || $6::jsonb END,
    text_result = CASE WHEN $7::jsonb = '{}' THEN text_result ELSE coalesce(text_result, '{}') || $7::jsonb END
WHERE account_id = current_account() AND session_id = $1

-- name: add_message
INSERT INTO call_messages (session_id, id, at, text, confirmed)
SELECT session_id, $2, $3, $4, $5 FROM calls
WHERE account_id = current_account() AND session_id = $1 AND consent_status <> 'erased'
ON CONFLICT DO NOTHING

-- name: set_intake
-- The lock makes an erasure wait for this row, and so find it.
INSERT INTO call_intake (session_id, confirmed, at, answers)
SELECT session_id, $2, $3, $4 FROM calls
WHERE account_id = current_account() AND session_id = $1 AND consent_status <> 'erased'
FOR SHARE
ON CONFLICT (session_id, confirmed) DO UPDATE SET at = $3, answers = $4 WHERE call_intake.at <= $3

-- name: drop_unconfirmed_intake
DELETE FROM call_intake WHERE account_id = current_account() AND session_id = $1 AND NOT confirmed AND at <= $2

-- name: drop_message
DELETE FROM call_messages WHERE account_id = current_account() AND session_id = $1 AND id = $2

-- name: set_summary
UPDATE calls SET summary = $2 WHERE account_id = current_account() AND session_id = $1 AND consent_status = 'granted'

-- name: erase
UPDATE calls
SET consent_status = 'erased', withdrawal_method = coalesce(withdrawal_method, 'owner'),
    withdrawn_at = coalesce(withdrawn_at, now())
WHERE account_id = current_account() AND (session_id = $1 OR number = $2)
RETURNING session_id

-- name: messages
SELECT session_id, item.id AS item_id, m.at, number, coalesce(contacts.name, names_with_number(number)) AS contact,
       text, confirmed, coalesce(m.read_at, seen_at) AS read_at,
       intake_of(session_id, true) AS intake, intake_of(session_id, false) AS unconfirmed_intake
FROM inbox_items AS item JOIN call_messages AS m USING (session_id) JOIN calls USING (session_id)
    JOIN sessions ON sessions.id = session_id LEFT JOIN contacts ON contacts.id = contact_id
WHERE item.account_id = current_account() AND kind = 'message' AND repeat_of IS NULL
  AND ($1::uuid IS NULL OR agent_id = $1) AND (NOT $2 OR (state = 'new' AND m.read_at IS NULL))
ORDER BY m.at

-- name: mark_read
WITH seen AS (
    UPDATE inbox_items AS item SET state = 'seen'
    WHERE account_id = current_account() AND kind = 'message' AND state = 'new' AND session_id = ANY($1)
      AND (session_id, (SELECT max(at) FROM call_messages WHERE session_id = item.session_id AND read_at IS NULL))
          IN (SELECT * FROM unnest($1::uuid[], $2::timestamptz[]))
    RETURNING id
)
INSERT INTO inbox_notes (item_id, action, author) SELECT id, 'seen', $3 FROM seen

-- name: in_room
SELECT id FROM sessions WHERE account_id = current_account() AND room = $1

-- name: never_taken
-- For the operator, as are the next two.
SELECT account_id, id FROM sessions WHERE status = 'pending' AND channel = 'phone' AND ticket_expires_at <= now()

-- name: to_wrap_up
SELECT calls.account_id, session_id FROM calls JOIN sessions ON sessions.id = session_id
WHERE NOT wrapped_up AND status = 'ended'

-- name: expire
UPDATE calls
SET consent_status = 'erased', withdrawal_method = coalesce(withdrawal_method, 'retention'),
    withdrawn_at = coalesce(withdrawn_at, now())
FROM sessions
WHERE sessions.id = session_id AND retention_days IS NOT NULL AND consent_status <> 'erased'
  AND ended_at < now() - make_interval(days => retention_days)

-- name: wrap_up
UPDATE calls SET wrapped_up = true WHERE account_id = current_account() AND session_id = $1 AND NOT wrapped_up
RETURNING true

-- name: is_erased
SELECT consent_status = 'erased' FROM calls WHERE account_id = current_account() AND session_id = $1
