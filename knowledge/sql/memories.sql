-- name: add
INSERT INTO memories (
    agent_id, text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id
)
SELECT $1, text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id
FROM jsonb_populate_recordset(NULL::memories, $2)
ON CONFLICT (agent_id, key) WHERE status = 'active' DO NOTHING
RETURNING *

-- name: save
UPDATE memories SET updated_at = clock_timestamp(), (
    text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id
) = (
    SELECT text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id
    FROM jsonb_populate_record(NULL::memories, $2)
)
WHERE account_id = current_account() AND id = $1 AND updated_at = $3
RETURNING *

-- name: confirm
UPDATE memories SET confirmed_at = now() WHERE account_id = current_account() AND id = $1 RETURNING *

-- name: list
SELECT * FROM memories
WHERE account_id = current_account() AND (agent_id = $1 OR shared) AND status = ANY($2::text[])
ORDER BY created_at

-- name: page
SELECT * FROM memories
WHERE account_id = current_account() AND (agent_id = $1 OR shared) AND status = ANY($2::text[])
  AND ($3::text IS NULL OR kind = $3) AND ($4::text IS NULL OR audience = $4) AND ($5::text IS NULL OR source = $5)
  AND ($6::text IS NULL OR category = $6) AND text ILIKE ALL($7::text[])
  AND ($8::timestamptz IS NULL OR (created_at, id) < ($8, $9::uuid))
ORDER BY created_at DESC, id DESC LIMIT $10

-- name: counts
SELECT status, count(*) FROM memories WHERE account_id = current_account() AND (agent_id = $1 OR shared) GROUP BY status

-- name: own
SELECT * FROM memories WHERE account_id = current_account() AND agent_id = $1 ORDER BY created_at

-- name: newest
SELECT * FROM memories
WHERE account_id = current_account() AND (agent_id = $1 OR shared) AND status = 'active'
  AND ($2::text IS NULL OR kind = $2)
ORDER BY updated_at DESC LIMIT $3 OFFSET $4

-- name: keys
SELECT key FROM memories WHERE account_id = current_account() AND agent_id = $1 AND key = ANY($2::text[])

-- name: with_id
SELECT * FROM memories WHERE account_id = current_account() AND id = $1

-- name: with_key
SELECT * FROM memories
WHERE account_id = current_account() AND key = $2 AND status = 'active' AND (agent_id = $1 OR (shared AND $3))
  AND agent_id IN (SELECT id FROM agents WHERE account_id = current_account())
ORDER BY agent_id = $1 DESC

-- name: starting_with
SELECT * FROM memories
WHERE account_id = current_account() AND (agent_id = $1 OR shared) AND starts_with(id::text, $2)
LIMIT 2

-- name: has_active_successor
WITH RECURSIVE later AS (
    SELECT id, status FROM memories WHERE account_id = current_account() AND supersedes = $1
    UNION
    SELECT memories.id, memories.status FROM memories JOIN later ON supersedes = later.id
)
SELECT EXISTS (SELECT FROM later WHERE status = 'active')

-- name: has_active_predecessor
WITH RECURSIVE earlier AS (
    SELECT id, supersedes, status FROM memories WHERE account_id = current_account() AND id = $1
    UNION
    SELECT memories.id, memories.supersedes, memories.status FROM memories JOIN earlier ON memories.id = earlier.supersedes
)
SELECT EXISTS (SELECT FROM earlier WHERE status = 'active' AND id <> $1)

-- name: maxims
SELECT text FROM memories JOIN agents ON agents.id = $1
WHERE memories.account_id = current_account() AND (agent_id = $1 OR shared) AND status = 'active'
  AND category IS NOT NULL AND category = ANY(maxim_categories) AND audience = ANY($2::text[])
  AND ('owner' = ANY($2) OR contacts = '{}' OR $3 = ANY(contacts)) AND ($4 OR sensitivity = 'normal')
ORDER BY array_position(maxim_categories, category), memories.created_at DESC
LIMIT 500

-- name: latest_words
SELECT id, text FROM turns WHERE account_id = current_account() AND session_id = $1 AND role = 'user'
ORDER BY at DESC LIMIT 6

-- name: delete
DELETE FROM memories WHERE account_id = current_account() AND id = $1
