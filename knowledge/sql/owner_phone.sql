-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent owner phone ' || current_account(), 0))

-- name: access
WITH today AS (SELECT (now() AT TIME ZONE time_zone)::date AS day FROM accounts WHERE id = current_account())
SELECT ARRAY(SELECT number FROM owner_numbers WHERE account_id = current_account() ORDER BY created_at) AS numbers,
       id IS NOT NULL AS has_pin, id AS pin_version,
       CASE WHEN tried_on = day THEN tries ELSE 0 END AS wrong_pins_today
FROM today LEFT JOIN owner_pins ON account_id = current_account()

-- name: add_number
INSERT INTO owner_numbers (number) VALUES ($1) ON CONFLICT DO NOTHING

-- name: keep_numbers
DELETE FROM owner_numbers WHERE account_id = current_account() AND number <> ALL($1::text[])

-- name: remove_pin
DELETE FROM owner_pins WHERE account_id = current_account()

-- name: add_pin
INSERT INTO owner_pins (pin_hash) VALUES ($1)

-- name: pin
SELECT id, pin_hash FROM owner_pins WHERE account_id = current_account()

-- name: spend_try
WITH today AS (SELECT (now() AT TIME ZONE time_zone)::date AS day FROM accounts WHERE id = current_account())
UPDATE owner_pins SET tries = CASE WHEN tried_on = day THEN tries + 1 ELSE 1 END, tried_on = day
FROM today
WHERE account_id = current_account() AND id = $1 AND (tried_on IS DISTINCT FROM day OR tries < $2)
RETURNING tries, day

-- name: refund_try
UPDATE owner_pins SET tries = greatest(tries - 1, 0) WHERE account_id = current_account() AND id = $1

-- name: admits
SELECT EXISTS (
    SELECT FROM owner_pins JOIN owner_numbers USING (account_id)
    WHERE account_id = current_account() AND id = $1 AND number = $2
)

-- name: is_own
SELECT EXISTS (SELECT FROM accounts WHERE id = current_account() AND phone_number = $1)
    OR EXISTS (SELECT FROM owner_numbers WHERE account_id = current_account() AND number = $1)
