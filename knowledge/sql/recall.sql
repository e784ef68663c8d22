-- name: add_passages
INSERT INTO passages (agent_id, shelf, memory_id, session_id, turn_id, position, speaker, at, terms, traits)
SELECT agent_id, shelf, memory_id, session_id, turn_id, position, speaker, at, terms, traits
FROM jsonb_populate_recordset(NULL::passages, $1)
ON CONFLICT DO NOTHING

-- name: remove_memories
DELETE FROM passages WHERE account_id = current_account() AND memory_id = ANY($1::uuid[])

-- name: account
SELECT current_account()

-- name: day_before
SELECT started_at - interval '1 day' FROM sessions WHERE account_id = current_account() AND id = $1

-- name: unindexed_turns
WITH owners AS MATERIALIZED (
    SELECT id, agent_id, (SELECT coalesce(max(position), 0) FROM passages WHERE session_id = sessions.id) AS indexed
    FROM sessions
    WHERE account_id = current_account() AND id = ANY($1::uuid[]) AND channel IN ('owner_voice', 'owner_text') AND NOT is_test
)
SELECT agent_id, session_id, turns.id AS turn_id, speaker, at, text,
       indexed + row_number() OVER (PARTITION BY session_id ORDER BY at, role DESC) AS position,
       row_number() OVER (PARTITION BY session_id, at::date ORDER BY at, role DESC) AS of_the_day
FROM owners JOIN turns ON session_id = owners.id
WHERE NOT is_copy AND (indexed = 0 OR NOT EXISTS (SELECT FROM passages WHERE session_id = owners.id AND turn_id = turns.id))
ORDER BY session_id, position

-- name: retired
SELECT id FROM memories
WHERE account_id = current_account() AND (agent_id = $1 OR shared) AND status IN ('archived', 'superseded', 'hidden')
  AND updated_at >= coalesce($2::timestamptz, '-infinity')
  AND NOT EXISTS (SELECT FROM memories AS again WHERE (agent_id, key, status) = (memories.agent_id, memories.key, 'active'))

-- name: with_successor
-- Beside a correction that was undone stands the memory that came back.
SELECT text,
       coalesce(
           (SELECT text FROM memories WHERE supersedes = old.id AND old.status = 'superseded' ORDER BY created_at DESC LIMIT 1),
           (SELECT text FROM memories WHERE id = old.supersedes AND status = 'active')
       ) AS successor,
       ARRAY(SELECT id FROM agents WHERE account_id = current_account() AND (id = old.agent_id OR old.shared)) AS agents
FROM memories AS old WHERE account_id = current_account() AND id = $1

-- name: bring_back
UPDATE passages SET outdated_by = array_remove(outdated_by, $1)
WHERE account_id = current_account() AND outdated_by <> '{}' AND $1 = ANY(outdated_by)

-- name: partition_size
SELECT (SELECT count(*) FROM passages WHERE account_id = current_account() AND shelf = $1),
       coalesce((SELECT passages FROM term_counts WHERE account_id = current_account() AND shelf = $1 AND term = 0), 0)

-- name: forget_counts
DELETE FROM term_counts WHERE account_id = current_account() AND shelf = $1

-- name: count_terms
INSERT INTO term_counts (shelf, term, passages)
SELECT $1::uuid, 0, $2::integer
UNION ALL
SELECT $1, term, count(*) FROM postings WHERE account_id = current_account() AND shelf = $1
GROUP BY term HAVING count(*) >= $3
ON CONFLICT DO NOTHING

-- name: live_sessions
SELECT id FROM sessions
WHERE account_id = current_account() AND status = 'active' AND channel IN ('owner_voice', 'owner_text')

-- name: unchanged
SELECT id::text, updated_at FROM memories WHERE account_id = current_account() AND id = ANY($1::uuid[])

-- name: speakers
SELECT DISTINCT unnest(speakers) FROM sessions
WHERE account_id = current_account() AND agent_id = $1 AND imported_as IS NOT NULL

-- name: held_terms
WITH filled AS MATERIALIZED (
    SELECT s FROM unnest($1::uuid[]) AS s,
    LATERAL (SELECT FROM postings WHERE account_id = current_account() AND shelf = s ORDER BY term LIMIT 1) AS one
)
SELECT ARRAY(
    SELECT t FROM filled, unnest($2::integer[]) AS t, LATERAL (
        SELECT FROM postings WHERE account_id = (SELECT current_account()) AND shelf = s AND term = t
        ORDER BY passage_id LIMIT 1
    ) AS one
)
