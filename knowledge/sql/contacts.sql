-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent contacts ' || current_account(), 0))

-- name: add
INSERT INTO contacts (name, note) VALUES ($1, $2) RETURNING id

-- name: add_number
INSERT INTO contact_numbers (contact_id, number) VALUES ($1, $2) ON CONFLICT DO NOTHING

-- name: list
SELECT * FROM (
    SELECT *, pin_hash IS NOT NULL AS has_pin,
           ARRAY(SELECT number FROM contact_numbers WHERE contact_id = contacts.id ORDER BY position) AS numbers
    FROM contacts WHERE account_id = current_account()
) AS known
WHERE $1::text IS NULL OR id::text = $1 OR $1 = ANY(numbers)
   OR strpos(' ' || lower(name) || ' ', ' ' || lower($1) || ' ') > 0
ORDER BY lower(name)

-- name: page
SELECT *, pin_hash IS NOT NULL AS has_pin,
       ARRAY(SELECT number FROM contact_numbers WHERE contact_id = contacts.id ORDER BY position) AS numbers
FROM contacts
WHERE account_id = current_account() AND ($3::text IS NULL OR (lower(name), id) > (lower($3), $4))
  AND (concat_ws(' ', name, note) ~ ALL($1::text[]) OR id IN (
      SELECT contact_id FROM contact_numbers WHERE account_id = current_account() AND strpos(number, $2) > 0
  ))
ORDER BY lower(name), id
LIMIT $5

-- name: names
SELECT id, name, note FROM contacts WHERE account_id = current_account() ORDER BY lower(name), id

-- name: among
SELECT contacts.*, pin_hash IS NOT NULL AS has_pin,
       ARRAY(SELECT number FROM contact_numbers WHERE contact_id = contacts.id ORDER BY position) AS numbers
FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (id, place) JOIN contacts USING (id)
WHERE account_id = current_account()
ORDER BY place

-- name: with_number
SELECT contacts.*, pin_hash IS NOT NULL AS has_pin,
       ARRAY(SELECT number FROM contact_numbers WHERE contact_id = contacts.id ORDER BY position) AS numbers
FROM contact_numbers JOIN contacts ON contacts.id = contact_id
WHERE contact_numbers.account_id = current_account() AND number = $1
ORDER BY position

-- name: settle_call
UPDATE calls SET contact_id = $2 WHERE account_id = current_account() AND session_id = $1

-- name: change
UPDATE contacts SET name = coalesce($2, name), blocked = coalesce($3, blocked), note = coalesce($4, note)
WHERE account_id = current_account() AND id = $1

-- name: note_if_none
UPDATE contacts SET note = $2 WHERE account_id = current_account() AND id = $1 AND note = ''

-- name: move_number_last
UPDATE contact_numbers SET position = DEFAULT WHERE account_id = current_account() AND contact_id = $1 AND number = $2

-- name: remove_number
DELETE FROM contact_numbers WHERE account_id = current_account() AND contact_id = $1 AND number = $2

-- name: remove
DELETE FROM contacts WHERE account_id = current_account() AND id = $1

-- name: set_pin
UPDATE contacts SET pin_hash = $2, pin_tries = 0, pin_version = pin_version + 1
WHERE account_id = current_account() AND id = $1

-- name: spend_pin_try
WITH today AS (SELECT (now() AT TIME ZONE time_zone)::date AS day FROM accounts WHERE id = current_account())
UPDATE contacts SET pin_tries = CASE WHEN pin_day = day THEN pin_tries + 1 ELSE 1 END, pin_day = day
FROM today
WHERE account_id = current_account() AND id = $1 AND NOT blocked AND (pin_day IS DISTINCT FROM day OR pin_tries < $2)
RETURNING pin_hash

-- name: refund_pin_try
UPDATE contacts SET pin_tries = greatest(pin_tries - 1, 0) WHERE account_id = current_account() AND id = $1

-- name: pin_hashes
SELECT id, pin_hash FROM contacts WHERE account_id = current_account() AND pin_hash IS NOT NULL

-- name: screen
WITH today AS (SELECT (now() AT TIME ZONE time_zone)::date AS day FROM accounts WHERE id = current_account())
UPDATE contacts SET screened = CASE WHEN screened_day = day THEN screened + 1 ELSE 1 END, screened_day = day
FROM today
WHERE account_id = current_account() AND pin_hash IS NOT NULL
RETURNING pin_hash, screened
