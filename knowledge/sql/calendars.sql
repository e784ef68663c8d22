-- name: add
INSERT INTO calendars (name) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id

-- name: list
SELECT calendars.id, calendars.account_id, name, url, username, password, coalesce(public_only, true) AS public_only,
       coalesce(own_network, false) AS own_network, checked_at, problem,
       EXISTS (SELECT FROM calendar_feeds WHERE calendar_id = calendars.id) AS has_feed
FROM calendars LEFT JOIN calendar_connections ON calendar_id = calendars.id
WHERE calendars.account_id = current_account() ORDER BY name

-- name: lock
SELECT FROM calendars WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: rename
WITH its_lines AS (
    UPDATE lines SET options = jsonb_set(options, '{booking,calendar}', to_jsonb($2::text))
    WHERE account_id = current_account() AND options #>> '{booking,calendar}' = (SELECT name FROM calendars WHERE id = $1)
)
UPDATE calendars SET name = $2 WHERE account_id = current_account() AND id = $1

-- name: remove
DELETE FROM calendars WHERE account_id = current_account() AND id = $1

-- name: connect
INSERT INTO calendar_connections (calendar_id, url, username, password, public_only, own_network)
VALUES ($1, $2, $3, $4, $5, $6)

-- name: disconnect
DELETE FROM calendar_connections WHERE account_id = current_account() AND calendar_id = $1

-- name: checked
UPDATE calendar_connections SET checked_at = now(), problem = $2 WHERE account_id = current_account() AND calendar_id = $1

-- name: add_feed
INSERT INTO calendar_feeds (calendar_id, digest) VALUES ($1, $2)

-- name: remove_feed
DELETE FROM calendar_feeds WHERE account_id = current_account() AND calendar_id = $1

-- name: of_feed
-- For the operator, as is the next.
SELECT account_id, calendar_id FROM calendar_feeds WHERE digest = $1

-- name: due
-- Taking them keeps other runners off. One with something to undo or remove is due sooner, unless it is failing.
UPDATE calendar_connections AS connection SET checked_at = now()
WHERE checked_at IS NULL OR checked_at < now() - make_interval(secs => $1) OR problem IS NULL AND (
    EXISTS (SELECT FROM calendar_removals WHERE calendar_id = connection.calendar_id AND starts_with(event_url, url))
    OR EXISTS (SELECT FROM bookings WHERE calendar_id = connection.calendar_id AND held_until < now())
)
RETURNING account_id, calendar_id

-- name: add_removal
INSERT INTO calendar_removals (calendar_id, event_url) VALUES ($1, $2) ON CONFLICT DO NOTHING

-- name: removals
SELECT event_url FROM calendar_removals
WHERE account_id = current_account() AND calendar_id = $1 AND starts_with(event_url, $2)

-- name: removed
DELETE FROM calendar_removals WHERE account_id = current_account() AND calendar_id = $1 AND event_url = $2
