-- name: declaration
SELECT *, hosted_until > now() AS hosted FROM agent_declarations WHERE account_id = current_account() AND agent_id = $1

-- name: declare
INSERT INTO agent_declarations AS old (agent_id, manifest, roles, sources, problems, applied_soul)
VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (agent_id) DO UPDATE
SET manifest = $2, roles = $3, sources = $4, problems = $5, applied_soul = $6, revision = old.revision + $7::boolean::integer

-- name: place
UPDATE agents SET declared_id = $2, master_id = $3, conversational = $4
WHERE account_id = current_account() AND id = $1
RETURNING *

-- name: add_booting
INSERT INTO agents (name, state) VALUES ($1, 'booting') RETURNING *

-- name: set_problems
UPDATE agent_declarations SET problems = $3 WHERE account_id = current_account() AND agent_id = $1 AND revision = $2
RETURNING true

-- name: revise
UPDATE agent_declarations SET revision = revision + 1 WHERE account_id = current_account() AND agent_id = $1

-- name: lock_state
SELECT state FROM agents WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: move
UPDATE agents SET state = $2, state_reason = $3 WHERE account_id = current_account() AND id = $1

-- name: settle
-- For an account or for the operator. An agent with roles is booted by their host.
UPDATE agents
SET state = CASE state WHEN 'pausing' THEN 'paused' WHEN 'stopping' THEN 'stopped' ELSE 'active' END
WHERE state IN ('booting', 'pausing', 'resuming', 'stopping') AND CASE state
    WHEN 'booting' THEN NOT EXISTS (SELECT FROM agent_declarations WHERE agent_id = agents.id AND roles <> '[]')
    WHEN 'resuming' THEN NOT EXISTS (SELECT FROM agent_events WHERE agent_id = agents.id AND at < state_since)
    ELSE NOT EXISTS (SELECT FROM sessions WHERE agent_id = agents.id AND status = 'active') AND NOT EXISTS (
        SELECT FROM agent_events JOIN agent_declarations USING (agent_id)
        WHERE agent_id = agents.id AND in_hand IS NOT NULL AND in_hand_until > now() AND hosted_until > now()
    )
END

-- name: began_too_late
SELECT closed_since <= started_at FROM sessions JOIN agents ON agents.id = agent_id
WHERE sessions.account_id = current_account() AND sessions.id = $1

-- name: count
-- No row once the limit is reached. The row's lock makes processes take turns.
INSERT INTO agent_rates AS old (agent_id, kind, moments) VALUES ($1, $2, ARRAY[clock_timestamp()])
ON CONFLICT (agent_id, kind) DO UPDATE
SET moments = old.moments[cardinality(old.moments) - $3 + 2:] || clock_timestamp()
WHERE coalesce(old.moments[cardinality(old.moments) - $3 + 1] <= clock_timestamp() - make_interval(secs => $4), true)
RETURNING true

-- name: call_allows
SELECT call_allows($1, $2)

-- name: handles
SELECT handles($1, $2)

-- name: post_event
INSERT INTO agent_events (agent_id, name, sender, data, session_id, speech) VALUES ($1, $2, $3, $4, $5, $6)

-- name: count_events
SELECT count(*) FROM agent_events WHERE account_id = current_account() AND agent_id = $1

-- name: next_event
SELECT * FROM agent_events WHERE account_id = current_account() AND agent_id = $1 ORDER BY id LIMIT 1

-- name: may_handle
-- The lock makes a pause wait until the event is in hand, and so see it.
SELECT true FROM agents JOIN agent_declarations ON agent_id = id
WHERE agents.account_id = current_account() AND id = $1 AND state IN ('active', 'resuming')
  AND host = $2 AND hosted_until > now()
FOR SHARE OF agents

-- name: hand_event
UPDATE agent_events
SET in_hand = $2, in_hand_until = now() + make_interval(secs => $3), handed = array_remove(handed || $2::text, NULL)
WHERE account_id = current_account() AND id = $1
RETURNING true

-- name: forget_event
DELETE FROM agent_events WHERE account_id = current_account() AND id = $1

-- name: discard_events
DELETE FROM agent_events WHERE account_id = current_account() AND agent_id = $1 RETURNING id

-- name: message
SELECT text FROM call_messages WHERE account_id = current_account() AND session_id = $1 AND id = $2

-- name: write_asset
INSERT INTO agent_assets AS old (agent_id, name, content, is_binary, session_id, speech) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (agent_id, name) DO UPDATE SET content = $3, is_binary = $4, speech = old.speech OR $6, at = clock_timestamp()
WHERE old.session_id IS NOT DISTINCT FROM $5
RETURNING true

-- name: read_asset
SELECT * FROM agent_assets WHERE account_id = current_account() AND agent_id = $1 AND name = $2

-- name: asset_names
SELECT name FROM agent_assets WHERE account_id = current_account() AND agent_id = $1 AND starts_with(name, $2)
ORDER BY name COLLATE "C"

-- name: delete_asset
DELETE FROM agent_assets WHERE account_id = current_account() AND agent_id = $1 AND name = $2 RETURNING true

-- name: append
INSERT INTO agent_ledger (agent_id, role, kind, facts, session_id) VALUES ($1, $2, $3, $4, $5)

-- name: ledger
SELECT * FROM agent_ledger WHERE account_id = current_account() AND agent_id = $1 AND ($2::text IS NULL OR kind = $2)
ORDER BY id DESC LIMIT $3

-- name: ledger_page
SELECT * FROM agent_ledger WHERE account_id = current_account() AND agent_id = $1 AND ($2::bigint IS NULL OR id < $2)
ORDER BY id DESC LIMIT $3

-- name: count_tokens
-- Usage hangs on sessions, so an agent's roles have one for each day, in which nothing is said.
WITH today AS (
    INSERT INTO sessions (id, agent_id, channel, status, end_reason, started_at, ended_at)
    SELECT md5($1::uuid::text || (now() AT TIME ZONE time_zone)::date)::uuid, $1, 'scheduled', 'ended', 'done', now(), now()
    FROM accounts WHERE id = current_account()
    ON CONFLICT (id) DO UPDATE SET ended_at = now()
    RETURNING id
)
INSERT INTO session_usage AS old (session_id, stage, provider, model, input_tokens, output_tokens, characters, audio_seconds)
SELECT id, 'llm', $2, $3, $4, $5, 0, 0 FROM today
ON CONFLICT (session_id, stage, provider, model) DO UPDATE
SET input_tokens = old.input_tokens + $4, output_tokens = old.output_tokens + $5

-- name: ask
INSERT INTO role_requests (agent_id, host, sender, question, expires_at)
VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))
RETURNING id

-- name: take_requests
WITH waiting AS (
    SELECT id, sender, question FROM role_requests
    WHERE account_id = current_account() AND agent_id = $1 AND host = $2 AND question IS NOT NULL AND expires_at > now()
    FOR UPDATE
)
UPDATE role_requests SET question = NULL FROM waiting WHERE role_requests.id = waiting.id RETURNING waiting.*

-- name: answer
UPDATE role_requests SET answer = $2 WHERE account_id = current_account() AND id = $1

-- name: take_answer
DELETE FROM role_requests WHERE account_id = current_account() AND id = $1 AND answer IS NOT NULL RETURNING answer

-- name: forget_requests
-- For the operator, as are the rest.
DELETE FROM role_requests WHERE expires_at < now()

-- name: autostart
UPDATE agents SET state = 'booting', state_reason = NULL FROM agent_declarations
WHERE agent_id = id AND state = 'failed' AND (manifest -> 'autostart')::boolean

-- name: claim
-- A host's own claims are renewed once a sixth of their time has gone.
UPDATE agent_declarations SET host = $1, hosted_until = now() + make_interval(secs => $2)
FROM agents
WHERE id = agent_id AND roles <> '[]' AND CASE
    WHEN host = $1 THEN hosted_until < now() + make_interval(secs => $2 * 5 / 6)
    ELSE hosted_until < now() AND state IN ('booting', 'active', 'pausing', 'resuming')
END

-- name: hosted
-- A parent boots before its children.
SELECT agents.account_id, agent_id, revision,
       state = 'paused' OR (
           state = 'booting' AND EXISTS (SELECT FROM agents AS master WHERE id = agents.master_id AND state = 'booting')
       ) AS waits,
       state IN ('idle', 'stopped', 'failed') OR roles = '[]' AS over,
       EXISTS (
           SELECT FROM role_requests
           WHERE agent_id = agents.id AND host = $1 AND question IS NOT NULL AND expires_at > now()
       ) AS has_requests,
       state IN ('active', 'resuming') AND EXISTS (SELECT FROM agent_events WHERE agent_id = agents.id) AS has_events
FROM agent_declarations JOIN agents ON id = agent_id
WHERE host = $1

-- name: release
UPDATE agent_declarations SET host = NULL, hosted_until = 'epoch' WHERE host = $1 AND ($2::uuid IS NULL OR agent_id = $2)

-- name: halt
CALL halt_agents('A backup was restored, and the events that it held may have been handled since.')
