-- name: list
SELECT * FROM grants WHERE account_id = current_account() AND agent_id = $1 ORDER BY tool, channel

-- name: put
INSERT INTO grants (agent_id, channel, tool, effect, approval, seen) VALUES ($1, $2, $3, $4, $5, $6::jsonb::json)
ON CONFLICT (agent_id, channel, tool) DO UPDATE
SET effect = excluded.effect, approval = excluded.approval, seen = excluded.seen, updated_at = now()

-- name: remove
DELETE FROM grants
WHERE account_id = current_account() AND agent_id = $1 AND tool = $2 AND channel = ANY($3::text[])
RETURNING *

-- name: allowing
SELECT * FROM grants WHERE account_id = current_account() AND effect = 'allow' AND starts_with(tool, $1)

-- name: mark_seen
UPDATE grants SET seen = (seen::jsonb || $4::jsonb)::json, updated_at = now()
WHERE account_id = current_account() AND agent_id = $1 AND channel = $2 AND tool = $3 AND effect = 'allow'

-- name: pin
INSERT INTO route_pins (agent_id, action, source, server) VALUES ($1, $2, $3, $4)
ON CONFLICT (agent_id, action) DO UPDATE SET source = excluded.source, server = excluded.server

-- name: unpin
DELETE FROM route_pins WHERE account_id = current_account() AND agent_id = $1 AND action = $2
