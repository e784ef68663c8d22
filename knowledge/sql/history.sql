-- name: by_time
-- For the rest of the transaction. The planner cannot tell how many rows a pattern will leave, and left to itself
-- it sorts the whole window, or reads every session.
SELECT set_config(name, 'off', true)
FROM unnest('{enable_sort,enable_seqscan,enable_bitmapscan,enable_hashjoin,enable_mergejoin,jit}'::text[]) AS name

-- name: search
-- Newest first, until the page is full. Each OFFSET keeps a look-up to one row, by its id.
-- A contact's sessions are found first, and not tried for each event. The days allow for clocks that differ.
WITH named AS MATERIALIZED (
    SELECT id FROM contacts WHERE account_id = current_account() AND name ~ $5
), theirs AS MATERIALIZED (
    SELECT id FROM (
        SELECT id, speakers FROM sessions
        WHERE account_id = current_account() AND (channel IN ('phone', 'phone_verified', 'owner_phone') OR imported_as IS NOT NULL)
          AND ended_at >= $1::timestamptz - interval '1 day' AND started_at < $2::timestamptz + interval '1 day'
        UNION ALL
        SELECT id, speakers FROM sessions WHERE account_id = current_account() AND status <> 'ended'
    ) AS then_open
    WHERE array_to_string(speakers, ',') ~ $5 OR EXISTS (
        SELECT FROM calls
        WHERE session_id = then_open.id AND (
            number ~ $5 OR contact_id IN (TABLE named)
            OR contact_id IS NULL AND number IN (SELECT number FROM contact_numbers WHERE contact_id IN (TABLE named))
        )
        OFFSET 0
    )
)
SELECT * FROM history_events AS event, LATERAL (
    SELECT * FROM history_sessions WHERE session_id = event.session_id
      AND ($3::uuid IS NULL OR agent_id = $3) AND ($4::text[] IS NULL OR channel = ANY($4))
      -- Tried here before the look-up. Further out, each table that lacks the words would be read to the window's end.
      AND ($8::text[] IS NULL OR CASE
              WHEN category IN ('message', 'session') THEN true
              WHEN category = 'transcript' THEN concat_ws(' ', speaker, text) ~ ALL($8)
              ELSE concat_ws(' ', subject, status, text) ~ ALL($8)
          END)
    OFFSET 0
) AS known
WHERE event.account_id = current_account() AND at >= $1 AND at < $2
  AND (speech_kept OR category <> 'transcript')
  AND ($5::text IS NULL OR event.session_id IN (TABLE theirs))
  AND ($6::text IS NULL OR category = $6)
  AND ($7::text IS NULL OR category = 'tool' AND subject ~ $7)
  AND ($8::text[] IS NULL OR CASE category
          WHEN 'message' THEN concat_ws(' ', contact, text) ~ ALL($8) OR contact = ANY($12::text[])
          WHEN 'session' THEN concat_ws(' ', contact, number, imported_as, status, problem, summary) ~ ALL($8)
              OR contact = ANY($12::text[])
          ELSE true
      END)
  AND ($9::timestamptz IS NULL OR at <= $9 AND (at < $9 OR citation < $10))
ORDER BY at DESC, citation DESC
LIMIT $11

-- name: coverage
-- A call is answered within a day of its start.
SELECT count(*) AS calls_without_speech,
       (SELECT min(started_at) FROM sessions WHERE account_id = current_account() AND NOT is_test) AS history_begins
FROM calls AS unkept, LATERAL (
    SELECT FROM sessions
    WHERE id = unkept.session_id AND NOT is_test AND started_at >= $1 AND started_at < $2
      AND ($3::uuid IS NULL OR agent_id = $3) AND ($4::text[] IS NULL OR channel = ANY($4))
      AND ($5::text IS NULL OR (SELECT contact ~ $5 OR number ~ $5 FROM history_sessions WHERE session_id = id))
    OFFSET 0
) AS counted
WHERE account_id = current_account() AND consent_status <> 'granted'
  AND answered_at >= $1::timestamptz - interval '1 day' AND answered_at < $2::timestamptz + interval '1 day'

-- name: around
-- The session's own record comes first, and always. Ids break ties as numbers would: 9 before 10.
WITH placed AS (
    SELECT *, count(*) OVER (PARTITION BY session_id) - 1 AS events,
           row_number() OVER (
               PARTITION BY session_id ORDER BY category <> 'session', at, length(id), id, category
           ) - 1 AS place
    FROM history_events JOIN history_sessions AS known USING (account_id, session_id)
    WHERE account_id = current_account() AND (speech_kept OR category <> 'transcript')
      AND history_events.session_id BETWEEN $1 AND $2 AND known.session_id BETWEEN $1 AND $2
), cited AS (
    SELECT session_id, place FROM placed WHERE starts_with(citation, $3)
)
SELECT placed.*, placed.place = cited.place AS is_cited
FROM placed JOIN cited USING (session_id)
WHERE placed.place = 0 OR placed.place BETWEEN cited.place - $4 AND cited.place + $4
ORDER BY session_id, placed.place
