-- name: add
INSERT INTO destinations (name, service, shown, address, reach, events, lines, digest_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
RETURNING id

-- name: change
UPDATE destinations
SET name = $2, events = $3, lines = $4, digest_at = $5,
    digested_at = CASE WHEN digest_at IS NULL THEN now() ELSE digested_at END
WHERE account_id = current_account() AND id = $1

-- name: list
SELECT destinations.*, latest.problem,
       (SELECT count(*) FROM deliveries WHERE destination_id = destinations.id AND status = 'failed' AND event <> 'test')
           AS failed
FROM destinations LEFT JOIN LATERAL (
    SELECT problem FROM deliveries
    WHERE destination_id = destinations.id AND attempted_at IS NOT NULL AND status <> 'dropped'
    ORDER BY attempted_at DESC LIMIT 1
) AS latest ON true
WHERE account_id = current_account()
ORDER BY name

-- name: remove
DELETE FROM destinations WHERE account_id = current_account() AND id = $1

-- name: digests_due
-- For the operator. Each runner looks, and the row's lock gives a digest to one of them.
WITH due AS (
    SELECT destinations.id, digested_at FROM destinations JOIN accounts ON accounts.id = account_id,
        LATERAL (SELECT ((now() AT TIME ZONE time_zone)::date + digest_at) AT TIME ZONE time_zone AS at) AS today
    WHERE today.at <= now() AND today.at > digested_at
    FOR NO KEY UPDATE OF destinations SKIP LOCKED
), advanced AS (
    UPDATE destinations SET digested_at = now() FROM due WHERE destinations.id = due.id
    RETURNING account_id, due.id, due.digested_at AS since
)
INSERT INTO deliveries (account_id, destination_id, event, subject, created_at)
SELECT account_id, id, 'digest', extract(epoch FROM since)::text, now() FROM advanced
ON CONFLICT DO NOTHING
RETURNING account_id, id

-- name: halt
-- For the operator.
UPDATE destinations SET digested_at = now(), restored_at = now()
