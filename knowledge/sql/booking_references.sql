-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent references ' || current_account(), 0))

-- name: spend_try
WITH recent AS (
    SELECT number, reference_tries FROM calls
    JOIN sessions ON sessions.id = calls.session_id
    WHERE calls.account_id = current_account() AND reference_tried_at > now() - interval '24 hours' AND NOT is_test
)
UPDATE calls SET reference_tries = reference_tries + 1, reference_tried_at = now()
WHERE account_id = current_account() AND session_id = $1 AND reference_tries < $2
  AND (SELECT coalesce(sum(reference_tries), 0) FROM recent WHERE recent.number = calls.number) < $3
  AND (SELECT coalesce(sum(reference_tries), 0) FROM recent) < $4
RETURNING true

-- name: refund_try
UPDATE calls SET reference_tries = greatest(reference_tries - 1, 0)
WHERE account_id = current_account() AND session_id = $1
