-- name: note
INSERT INTO readings (session_id, source_id, at)
SELECT $1, source_id, coalesce($3, clock_timestamp()) FROM sources_behind($2, coalesce($3, clock_timestamp())) AS source_id
WHERE source_id <> $1
ORDER BY source_id
ON CONFLICT DO NOTHING

-- name: erased
SELECT id, since FROM readings
WHERE account_id = current_account() AND session_id = $1 AND erased_at IS NOT NULL AND forgotten_at IS NULL

-- name: forget
UPDATE readings SET forgotten_at = $3
WHERE account_id = current_account() AND session_id = $1 AND id = ANY($2::uuid[]) AND forgotten_at IS NULL

-- name: conversations
SELECT DISTINCT conversation_id FROM readings
WHERE account_id = current_account() AND source_id = ANY($1::uuid[]) AND erased_at IS NULL
