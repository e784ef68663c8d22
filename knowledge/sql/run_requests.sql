-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent ' || $1::text, 0))

-- name: note
UPDATE runs SET request_key = $2 WHERE account_id = current_account() AND id = $1
