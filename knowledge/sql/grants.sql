-- name: list
SELECT * FROM grants WHERE account_id = current_account() AND agent_id = $1 ORDER BY tool, channel

-- name: put
INSERT INTO grants (agent_id, channel, tool, effect) VALUES ($1, $2, $3, $4)
ON CONFLICT (agent_id, channel, tool) DO UPDATE SET effect = excluded.effect, updated_at = now()

-- name: remove
DELETE FROM grants
WHERE account_id = current_account() AND agent_id = $1 AND tool = $2 AND channel = ANY($3::text[])
RETURNING *
