-- name: add
INSERT INTO skills (slug, name, category, description, body, extra, agent_id, status, audience, source, copy_of)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
ON CONFLICT (account_id, slug) DO NOTHING
RETURNING *

-- name: save
UPDATE skills
SET slug = $3, name = $4, category = $5, description = $6, body = $7, extra = $8, agent_id = $9, status = $10,
    audience = $11, copy_of = $12, source = $13, updated_at = clock_timestamp()
WHERE account_id = current_account() AND id = $1 AND updated_at = $2
RETURNING *

-- name: delete
DELETE FROM skills WHERE account_id = current_account() AND id = $1

-- name: list
SELECT * FROM skills WHERE account_id = current_account() AND ($1::text IS NULL OR slug = $1) ORDER BY slug

-- name: slug
SELECT slug FROM skills WHERE account_id = current_account() AND id = $1

-- name: headings
SELECT slug, name, category, description, source, status, audience, agent_id,
       CASE WHEN slug = ANY($2::text[]) THEN body ELSE '' END AS body
FROM skills
WHERE account_id = current_account() AND (agent_id IS NULL OR agent_id = $1)
ORDER BY slug

-- name: files
SELECT skill_id, path, content FROM skill_files
WHERE account_id = current_account() AND skill_id = ANY($1::uuid[])
ORDER BY path

-- name: clear_files
DELETE FROM skill_files WHERE account_id = current_account() AND skill_id = $1

-- name: add_files
INSERT INTO skill_files (skill_id, path, content) SELECT $1, * FROM unnest($2::text[], $3::bytea[])

-- name: rules
SELECT rule, slug FROM skill_rules WHERE account_id = current_account() AND agent_id = $1 ORDER BY slug

-- name: add_rules
INSERT INTO skill_rules (agent_id, rule, slug) SELECT $1, $2, unnest($3::text[]) ON CONFLICT DO NOTHING

-- name: remove_rules
DELETE FROM skill_rules
WHERE account_id = current_account() AND agent_id = $1 AND rule = $2 AND slug = ANY($3::text[])

-- name: move_rules
WITH moved AS (
    DELETE FROM skill_rules
    WHERE account_id = current_account() AND slug = $1 AND ($3::uuid IS NULL OR agent_id = $3)
    RETURNING agent_id, rule
)
INSERT INTO skill_rules (agent_id, rule, slug) SELECT agent_id, rule, $2 FROM moved ON CONFLICT DO NOTHING
