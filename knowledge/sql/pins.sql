-- name: salt
SELECT uuid_send(current_account())

-- name: with_own_salt
SELECT name FROM contacts
WHERE account_id = current_account() AND position(uuid_send(account_id) IN pin_hash) <> 1
ORDER BY lower(name)

-- name: same_pin
-- Read by the trigger `log_pin_revoked`.
SELECT set_config('voice_agent.same_pin', $1, true)

-- name: rehash
UPDATE contacts SET pin_hash = $3 WHERE account_id = current_account() AND id = $1 AND pin_hash = $2
