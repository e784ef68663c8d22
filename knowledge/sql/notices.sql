-- name: post
INSERT INTO notices (kind, subject, text, session_id) VALUES ($1, $2, $3, $4)
ON CONFLICT (account_id, kind, subject) DO NOTHING
RETURNING id

-- name: get
SELECT * FROM notices WHERE account_id = current_account() AND id = $1

-- name: recent
SELECT * FROM notices WHERE account_id = current_account() AND ($1 OR read_at IS NULL)
ORDER BY created_at DESC LIMIT $2

-- name: mark_read
UPDATE notices SET read_at = now() WHERE account_id = current_account() AND read_at IS NULL RETURNING id

-- name: mark_delivered
UPDATE notices SET read_at = now() WHERE account_id = current_account() AND id = $1 AND read_at IS NULL

-- name: reword
UPDATE notices SET text = $3 WHERE account_id = current_account() AND kind = $1 AND subject = $2

-- name: withdraw
DELETE FROM notices WHERE account_id = current_account() AND kind = $1 AND subject = $2
