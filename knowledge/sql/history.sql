-- name: search
-- Two forms here are for the planner. The array has a contact's sessions found first, and not tried for each event.
-- The CASE hides the words from it: taking them for rare, it would sort the window and not stop at a page.
SELECT * FROM history_events JOIN history_sessions USING (account_id, session_id)
WHERE account_id = current_account() AND at >= $1 AND at < $2
  AND (speech_kept OR category <> 'transcript')
  AND ($3::uuid IS NULL OR agent_id = $3) AND ($4::text[] IS NULL OR channel = ANY($4))
  AND ($5::text IS NULL OR session_id = ANY(ARRAY(
          SELECT session_id FROM history_sessions
          WHERE account_id = current_account()
            AND (contact ~ $5 OR number ~ $5 OR array_to_string(speakers, ',') ~ $5)
      )))
  AND ($6::text IS NULL OR category = $6)
  AND ($7::text IS NULL OR category = 'tool' AND subject ~ $7)
  AND ($8::text[] IS NULL OR CASE
          WHEN category IN ('message', 'session') THEN true
          WHEN category = 'transcript' THEN concat_ws(' ', speaker, text) ~ ALL($8)
          ELSE concat_ws(' ', subject, status, text) ~ ALL($8)
      END)
  -- Apart from the above, which can then be tried before the join.
  AND ($8::text[] IS NULL OR CASE category
          WHEN 'message' THEN concat_ws(' ', contact, text) ~ ALL($8)
          WHEN 'session' THEN concat_ws(' ', contact, number, imported_as, status, problem, summary) ~ ALL($8)
          ELSE true
      END)
  AND ($9::timestamptz IS NULL OR at <= $9 AND (at < $9 OR citation < $10))
ORDER BY at DESC, citation DESC
LIMIT $11

-- name: coverage
SELECT count(*) FILTER (WHERE NOT speech_kept) AS calls_without_speech,
       (SELECT min(started_at) FROM sessions WHERE account_id = current_account() AND NOT is_test) AS history_begins
FROM history_sessions
WHERE account_id = current_account() AND started_at >= $1 AND started_at < $2 AND answered_at IS NOT NULL
  AND ($3::uuid IS NULL OR agent_id = $3) AND ($4::text[] IS NULL OR channel = ANY($4))
  AND ($5::text IS NULL OR contact ~ $5 OR number ~ $5)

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
