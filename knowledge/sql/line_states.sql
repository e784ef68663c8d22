-- name: list
SELECT *, held_until > now() AS held FROM line_states WHERE line_id = ANY($1::uuid[])

-- name: hold
-- For the operator, as are the rest.
INSERT INTO line_states (line_id, account_id, gateway, held_until)
SELECT id, account_id, $1, now() + make_interval(secs => $3) FROM lines WHERE id = ANY($2::uuid[])
ORDER BY id FOR KEY SHARE
ON CONFLICT (line_id) DO UPDATE
SET gateway = $1, held_until = excluded.held_until, version = CASE line_states.gateway WHEN $1 THEN line_states.version END
WHERE line_states.gateway = $1 OR ($4 AND line_states.held_until <= now())
   OR (line_states.line_id = ANY($5::uuid[]) AND line_states.trouble ->> 'kind' = 'public_url')
RETURNING line_id

-- name: release
UPDATE line_states SET held_until = now() WHERE gateway = $1 AND held_until > now() AND line_id <> ALL($2::uuid[])

-- name: report
UPDATE line_states
SET version = $3, ready = $4, trouble = $5::jsonb,
    troubled_since = CASE WHEN $4 THEN NULL WHEN $5::jsonb IS NULL THEN troubled_since ELSE coalesce(troubled_since, now()) END
WHERE gateway = $1 AND line_id = $2

-- name: report_audio
UPDATE line_states
SET audio_trouble = $2::jsonb,
    audio_troubled_since = CASE WHEN $2::jsonb IS NOT NULL THEN coalesce(audio_troubled_since, now()) END
WHERE line_id = $1
