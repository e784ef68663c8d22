-- name: add
INSERT INTO agents (name, description) VALUES ($1, $2) RETURNING *

-- name: list
SELECT * FROM agents WHERE account_id = current_account() ORDER BY created_at

-- name: find
SELECT * FROM agents
WHERE account_id = current_account()
  AND CASE WHEN $1::text IS NULL THEN is_default ELSE lower($1) IN (id::text, lower(name), lower(declared_id)) END
ORDER BY id::text = lower($1) DESC, lower(name) = lower($1) DESC

-- name: lock
SELECT FROM agents WHERE account_id = current_account() ORDER BY id FOR NO KEY UPDATE

-- name: clear_default
UPDATE agents SET is_default = false WHERE account_id = current_account() AND is_default

-- name: change
UPDATE agents
SET name = coalesce($2, name), description = coalesce($3, description), greeting = coalesce($4, greeting),
    is_default = is_default OR $5
WHERE account_id = current_account() AND id = $1
RETURNING *

-- name: choose_model
UPDATE agents SET models = jsonb_set(models, ARRAY[$2::text], coalesce(models -> $2::text, '{}') || $3::jsonb)
WHERE account_id = current_account() AND id = $1
RETURNING *

-- name: set_maxim_categories
UPDATE agents SET maxim_categories = $2 WHERE account_id = current_account() AND id = $1 RETURNING *
