-- name: ask
INSERT INTO dials (line_id, room, participant, target, ring_seconds, call_seconds, simulated, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, clock_timestamp() + make_interval(secs => $8)) RETURNING id

-- name: withdraw
DELETE FROM dials WHERE account_id = current_account() AND id = $1 AND NOT (taken AND $2) RETURNING true

-- name: take
-- For the operator too.
UPDATE dials SET taken = true WHERE id = (
    SELECT id FROM dials
    WHERE line_id = ANY($1::uuid[]) AND simulated = $3 AND NOT taken AND expires_at > clock_timestamp()
      AND target = coalesce($2, target)
    ORDER BY expires_at LIMIT 1 FOR UPDATE SKIP LOCKED
)
RETURNING *

-- name: use
DELETE FROM dials WHERE account_id = current_account() AND id = $1 RETURNING expires_at > clock_timestamp()

-- name: delete_expired
-- For the operator.
DELETE FROM dials WHERE expires_at < now()
