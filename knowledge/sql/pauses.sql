-- name: forget_tickets
-- For the operator, as are the next five. A ticket in a backup may have been used since.
DELETE FROM sessions WHERE status = 'pending' AND started_at IS NULL

-- name: close_dials
WITH closed AS (
    UPDATE sessions SET status = 'ended', ended_at = started_at, end_reason = 'no_worker' WHERE status = 'pending'
    RETURNING id
)
UPDATE calls SET problem = $1 WHERE session_id IN (SELECT id FROM closed) RETURNING session_id

-- name: live_sessions
SELECT account_id, id FROM sessions WHERE status = 'active'

-- name: cancel_approvals
UPDATE approvals SET status = 'cancelled' FROM sessions
WHERE sessions.id = session_id AND sessions.status = 'active' AND approvals.status IN ('pending', 'approved')

-- name: pause_webhooks
INSERT INTO paused_webhooks (account_id, session_id)
SELECT account_id, session_id FROM calls
WHERE (NOT wrapped_up OR session_id = ANY($1::uuid[])) AND line_id = ANY($2::uuid[])
ON CONFLICT DO NOTHING

-- name: count_webhooks
SELECT count(*) FROM paused_webhooks

-- name: webhook_is_paused
SELECT EXISTS (SELECT FROM paused_webhooks WHERE account_id = current_account() AND session_id = $1)

-- name: webhooks
SELECT session_id, agent_id, line_number, started_at, wrapped_up
FROM paused_webhooks JOIN calls USING (session_id) JOIN sessions ON sessions.id = session_id
WHERE paused_webhooks.account_id = current_account()
ORDER BY started_at

-- name: release_webhook
DELETE FROM paused_webhooks WHERE account_id = current_account() AND session_id = $1 RETURNING true

-- name: pause_webhook
INSERT INTO paused_webhooks (account_id, session_id)
SELECT account_id, session_id FROM calls WHERE account_id = current_account() AND session_id = $1
ON CONFLICT DO NOTHING
