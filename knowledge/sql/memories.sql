-- name: add
INSERT INTO memories (
    agent_id, text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id, chain, id
)
SELECT $1, text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id, chain, coalesce(id, gen_random_uuid())
FROM jsonb_populate_recordset(NULL::memories, $2)
ON CONFLICT (agent_id, key) WHERE status = 'active' DO NOTHING
RETURNING *

-- name: save
UPDATE memories SET updated_at = clock_timestamp(), (
    text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id, chain
) = (
    SELECT text, key, kind, status, sensitivity, audience, contacts, category, shared, source, confidence, supersedes,
    evidence_session_id, evidence_turn_id, evidence_reflection_id, chain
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
  AND ($6::text IS NULL OR category = $6) AND text ~ ALL($7::text[])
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
SELECT key, id, chain FROM memories WHERE account_id = current_account() AND agent_id = $1 AND key = ANY($2::text[])
ORDER BY status = 'active', created_at

-- name: join_chains
UPDATE memories SET chain = wanted.chain FROM unnest($1::uuid[], $2::uuid[]) AS wanted (id, chain)
WHERE account_id = current_account() AND memories.id = wanted.id

-- name: chains
SELECT chain, bool_or(status = 'active') FROM memories
WHERE account_id = current_account() AND agent_id = $1 AND chain = ANY($2::uuid[]) GROUP BY chain

-- name: link
UPDATE memories SET supersedes = link.supersedes FROM unnest($1::uuid[], $2::uuid[]) AS link (id, supersedes)
WHERE account_id = current_account() AND memories.id = link.id
RETURNING memories.*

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

-- name: active_in_chain
SELECT * FROM memories WHERE account_id = current_account() AND agent_id = $1 AND chain = $2 AND status = 'active'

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
-- What corrected it has then corrected the one before.
WITH relinked AS (
    UPDATE memories SET supersedes = (SELECT supersedes FROM memories WHERE id = $1)
    WHERE account_id = current_account() AND supersedes = $1
)
DELETE FROM memories WHERE account_id = current_account() AND id = $1
