-- name: put
INSERT INTO call_variables (session_id, given) VALUES ($1, $2)

-- name: of
SELECT given FROM call_variables WHERE account_id = current_account() AND session_id = $1
