-- name: add
INSERT INTO memories (agent_id, text, key, kind, audience, status, sensitivity, contacts, shared, source, confidence)
VALUES ($1, $2, $3, $4, $5, 'active', 'normal', '{}', false, 'owner', 1)
ON CONFLICT (agent_id, key) WHERE status = 'active'
    DO UPDATE SET text = excluded.text, kind = excluded.kind, audience = excluded.audience
RETURNING id, text, kind, status, audience, created_at

-- name: list
SELECT id, text, kind, status, audience, created_at FROM memories
WHERE account_id = current_account() AND agent_id = $1
ORDER BY created_at

-- name: starting_with
SELECT id, text, kind, status, audience, created_at FROM memories
WHERE account_id = current_account() AND agent_id = $1 AND starts_with(id::text, $2)
LIMIT 2

-- name: delete
DELETE FROM memories WHERE account_id = current_account() AND id = $1

-- name: with_words
WITH wanted AS MATERIALIZED (
    SELECT replace(plainto_tsquery('english', $3)::text, ' & ', ' | ')::tsquery AS any_word
)
SELECT id, text, kind, status, audience, created_at FROM memories, wanted
WHERE account_id = current_account() AND agent_id = $1 AND status = 'active' AND audience = ANY($2::text[])
  AND words @@ any_word
ORDER BY ts_rank(words, any_word) DESC, created_at DESC
LIMIT $4

-- name: near
-- The CASE keeps vectors of another model, which may have another length, away from the operator.
WITH wanted AS MATERIALIZED (SELECT $4::text::vector AS meaning)
SELECT id, text, kind, status, audience, created_at
FROM memories, wanted, LATERAL (
    SELECT CASE WHEN embedding_model = $3 THEN embedding <=> meaning END AS distance
) AS measured
WHERE account_id = current_account() AND agent_id = $1 AND status = 'active' AND audience = ANY($2::text[])
  AND distance <= $5
ORDER BY distance
LIMIT $6

-- name: without_embedding
SELECT id, text, kind, status, audience, created_at FROM memories
WHERE account_id = current_account() AND agent_id = $1 AND embedding_model IS DISTINCT FROM $2
ORDER BY created_at DESC
LIMIT $3

-- name: set_embedding
UPDATE memories SET embedding_model = $2, embedding = $3::text::vector
WHERE account_id = current_account() AND id = $1
