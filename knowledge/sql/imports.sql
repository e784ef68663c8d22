-- name: begin
WITH old AS (
    DELETE FROM imports
    WHERE account_id = current_account() AND created_at < now() - interval '7 days'
      AND NOT EXISTS (SELECT FROM import_parts WHERE import_id = imports.id)
)
INSERT INTO imports (agent_id, kind, total) VALUES ($1, $2, $3) RETURNING *, total > 0 AS under_way

-- name: add_part
INSERT INTO import_parts (import_id, position, rows) VALUES ($1, $2, $3)

-- name: recent
SELECT *, EXISTS (SELECT FROM import_parts WHERE import_id = imports.id) AS under_way FROM imports
WHERE account_id = current_account() AND agent_id = $1 ORDER BY created_at DESC LIMIT 20

-- name: is_under_way
SELECT EXISTS (
    SELECT FROM import_parts JOIN imports ON imports.id = import_id
    WHERE imports.account_id = current_account() AND agent_id = $1
)

-- name: take_part
DELETE FROM import_parts
WHERE account_id = current_account() AND id = (
    SELECT import_parts.id FROM import_parts JOIN imports ON imports.id = import_id
    WHERE agent_id = $1 ORDER BY created_at, position LIMIT 1
)
RETURNING import_id, rows

-- name: count
UPDATE imports SET imported = imported + $2, known = known + $3, differing = differing + $4
WHERE account_id = current_account() AND id = $1

-- name: stop
DELETE FROM import_parts
WHERE account_id = current_account() AND import_id IN (SELECT id FROM imports WHERE agent_id = $1)

-- name: unembedded
SELECT count(*) FROM passages WHERE account_id = current_account() AND agent_id = $1 AND embedding_model = ''

-- name: is_untidy
SELECT n_mod_since_analyze > 1000 + n_live_tup / 10 FROM pg_stat_user_tables WHERE relid = 'passages'::regclass

-- name: anyone_speaking
SELECT EXISTS (SELECT FROM sessions WHERE status = 'active' AND channel = ANY($1::text[]))

-- name: try_lock
SELECT pg_try_advisory_xact_lock(hashtextextended('index ' || $1::uuid, 0))
