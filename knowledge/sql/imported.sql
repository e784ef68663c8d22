-- name: lock
SELECT FROM agents WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: sessions
INSERT INTO sessions AS had (id, agent_id, channel, status, end_reason, imported_as, started_at, ended_at, speakers)
SELECT gen_random_uuid(), $1, 'owner_text', 'ended', 'imported', imported_as, started_at, ended_at, speakers
FROM jsonb_populate_recordset(NULL::sessions, $2)
ON CONFLICT (agent_id, imported_as) DO UPDATE
SET started_at = least(had.started_at, excluded.started_at), ended_at = greatest(had.ended_at, excluded.ended_at),
    speakers = ARRAY(SELECT DISTINCT unnest(had.speakers || excluded.speakers))
RETURNING id, imported_as, EXISTS (SELECT FROM turns WHERE session_id = had.id) AS existed

-- name: texts
SELECT id, text FROM turns WHERE account_id = current_account() AND session_id = $1

-- name: turns
-- Turns are read in the order of their times, so those of one time are set a microsecond apart.
INSERT INTO turns (session_id, id, at, role, speaker, text, interrupted, typed, latency_ms, recalled)
SELECT session_id, id, at + place * interval '1 microsecond', role, speaker, text, false, true, '{}', '{}'
FROM jsonb_to_recordset($1) AS given (
    session_id uuid, id text, at timestamptz, place integer, role text, speaker text, text text
)
