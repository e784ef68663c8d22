-- name: request
INSERT INTO approvals (session_id, tool, arguments, expires_at) VALUES ($1, $2, $3, now() + make_interval(secs => $4))
RETURNING id

-- name: list
SELECT * FROM (
    SELECT approvals.id, session_id, agent_id, channel, tool, arguments, decided_by, approvals.created_at, expires_at,
           CASE
               WHEN approvals.status NOT IN ('pending', 'approved') THEN approvals.status
               WHEN ended_at < expires_at THEN 'cancelled'
               WHEN expires_at <= now() THEN 'expired'
               ELSE approvals.status
           END AS status
    FROM approvals JOIN sessions ON sessions.id = session_id
    WHERE approvals.account_id = current_account()
      AND (($1::uuid IS NULL AND NOT is_test) OR approvals.id = $1) AND starts_with(approvals.id::text, $2)
) AS as_of_now
WHERE NOT $3 OR status = 'pending'
ORDER BY created_at DESC
LIMIT $4

-- name: decide
UPDATE approvals SET status = $2, decided_by = $3
WHERE account_id = current_account() AND id = $1 AND status = 'pending' AND expires_at > now()
  AND EXISTS (SELECT FROM sessions WHERE sessions.id = session_id AND sessions.status = 'active')
RETURNING true

-- name: use
UPDATE approvals SET status = 'used'
WHERE account_id = current_account() AND id = $1 AND status = 'approved' AND arguments = $2 AND expires_at > now()
RETURNING true

-- name: cancel
UPDATE approvals SET status = 'cancelled'
WHERE account_id = current_account() AND id = $1 AND status IN ('pending', 'approved') AND expires_at > now()
