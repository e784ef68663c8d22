-- name: search
-- A record's searchable text is what its excerpt shows.
WITH chosen AS NOT MATERIALIZED (
    SELECT * FROM history_sessions
    WHERE account_id = current_account() AND ($3::uuid IS NULL OR agent_id = $3)
      AND ($4::text[] IS NULL OR channel = ANY($4))
      AND ($5::text IS NULL OR contact ~ $5 OR number ~ $5 OR EXISTS (SELECT FROM unnest(speakers) AS s WHERE s ~ $5))
)
SELECT * FROM history_events JOIN chosen USING (account_id, session_id)
WHERE account_id = current_account() AND at >= $1 AND at < $2
  AND (speech_kept OR category <> 'transcript')
  AND ($6::text IS NULL OR category = $6)
  AND ($7::text IS NULL OR category = 'tool' AND subject ~ $7)
  AND ($8::text[] IS NULL OR CASE category
          WHEN 'transcript' THEN concat_ws(' ', speaker, text)
          WHEN 'message' THEN concat_ws(' ', contact, text)
          WHEN 'session' THEN concat_ws(' ', contact, number, imported_as, status, problem, summary)
          ELSE concat_ws(' ', subject, status, text)
      END ~ ALL($8))
  AND ($9::timestamptz IS NULL OR at <= $9 AND (at < $9 OR citation < $10))
ORDER BY at DESC, citation DESC
LIMIT $11

-- name: coverage
SELECT count(*) FILTER (WHERE NOT speech_kept) AS calls_without_speech,
       (SELECT min(started_at) FROM sessions WHERE account_id = current_account()) AS history_begins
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
