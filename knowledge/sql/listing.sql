-- name: page
-- The page is chosen first, from an index, so that only its own turns are read. A chat stands for its turns' sessions.
WITH page AS MATERIALIZED (
    SELECT sessions.* FROM sessions LEFT JOIN calls ON session_id = id
    WHERE sessions.account_id = current_account() AND started_at IS NOT NULL AND chat_id IS NULL
      AND started_at <= coalesce($4::timestamptz, 'infinity') AND ($4 IS NULL OR started_at < $4 OR id < $5)
      AND ($1::uuid IS NULL OR agent_id = $1)
      AND CASE
          WHEN $2::text IS NULL THEN channel <> 'reflection'
          WHEN $2 = 'imported' THEN imported_as IS NOT NULL
          WHEN $2 = 'phone' THEN channel IN ('phone', 'phone_verified', 'owner_phone')
          ELSE channel = $2 AND imported_as IS NULL
      END
      AND ($3::text IS NULL OR number = $3)
    ORDER BY started_at DESC, id DESC
    LIMIT $6
)
SELECT page.id AS session_id, agents.name AS agent, channel, status, end_reason, started_at, ended_at, imported_as, is_test,
       page.name,
       (SELECT count(*) FROM turns WHERE session_id = ANY(whole)) AS turn_count,
       (
           -- Without the OFFSET, the planner goes through all the account's turns by time to find the first.
           SELECT left(text, 200)
           FROM (SELECT at, text FROM turns WHERE session_id = ANY(whole) AND role = 'user' OFFSET 0) AS own
           ORDER BY at LIMIT 1
       ) AS first_words
FROM page JOIN agents ON agents.id = agent_id, with_parts(page.id) AS whole
ORDER BY started_at DESC, page.id DESC

-- name: origin
SELECT agent_id, imported_as, CASE WHEN is_chat THEN id ELSE chat_id END AS chat_id,
       (SELECT id FROM runs WHERE session_id = sessions.id LIMIT 1) AS run_id
FROM sessions WHERE account_id = current_account() AND id = $1
