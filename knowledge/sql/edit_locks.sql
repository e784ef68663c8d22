-- name: account
SELECT * FROM accounts WHERE id = $1 FOR NO KEY UPDATE

-- name: cost_cap
INSERT INTO cost_caps DEFAULT VALUES
ON CONFLICT (account_id) DO UPDATE SET monthly = cost_caps.monthly
RETURNING monthly

-- name: contact
SELECT FROM contacts WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: destination
SELECT FROM destinations WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: memory
SELECT FROM memories WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: skill
SELECT FROM skills WHERE account_id = current_account() AND slug = $1 FOR NO KEY UPDATE

-- name: new_grants
-- A new grant's foreign key waits for this lock.
SELECT FROM agents WHERE account_id = current_account() AND id = $1 FOR UPDATE

-- name: grants
SELECT FROM grants WHERE account_id = current_account() AND agent_id = $1 AND tool = $2 FOR NO KEY UPDATE

-- name: server
SELECT FROM mcp_servers WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: credential
SELECT FROM credentials WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: booking
SELECT FROM bookings WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: chat
SELECT FROM sessions WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: pinned_server
SELECT server FROM route_pins WHERE account_id = current_account() AND agent_id = $1 AND action = $2

-- name: entry
-- For one that may not exist yet, and so has no row to lock.
SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'voice-agent edit', current_account(), $1::text), 0))
