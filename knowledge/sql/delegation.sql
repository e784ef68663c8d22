-- name: parent
SELECT agent_id, sessions.channel, policy, starts_with(room, 'run-') AS is_run
FROM sessions JOIN policy_snapshots AS snapshot ON (session_id, snapshot.channel) = (id, sessions.channel)
WHERE sessions.account_id = current_account() AND id = $1 AND status = 'active'

-- name: counts
SELECT (SELECT count(*) FROM runs WHERE account_id = current_account() AND (parent_run_id = $1 OR parent_session_id = $1)),
       (
           SELECT count(*) FROM runs
           WHERE account_id = current_account() AND kind = 'subagent' AND status IN ('queued', 'running')
       )

-- name: answers_waiting
SELECT notices.* FROM runs JOIN notices ON (notices.account_id, notices.kind, subject) = (runs.account_id, $2, runs.id::text)
WHERE runs.account_id = current_account() AND parent_session_id = $1 AND read_at IS NULL
ORDER BY notices.created_at
