-- name: lock
-- Held while a proposal is judged and applied, so that two are never compared with the same knowledge.
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent proposals ' || current_account(), 0))

-- name: lock_one
SELECT FROM proposals WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: add
INSERT INTO proposals (
    agent_id, kind, about, status, origin, session_id, fingerprint, content, before, evidence, rationale, confidence,
    reasons, sources, target_id, target_mark
)
SELECT agent_id, kind, about, status, origin, session_id, fingerprint, content, before, evidence, rationale, confidence,
    reasons, sources, target_id, target_mark
FROM jsonb_populate_record(NULL::proposals, $1)
RETURNING id

-- name: starting_with
SELECT shown.*, agents.name AS agent FROM proposals JOIN agents ON agents.id = agent_id,
    jsonb_populate_record(proposals, jsonb_build_object('status', status_now(proposals))) AS shown
WHERE proposals.account_id = current_account() AND starts_with(proposals.id::text, $1) LIMIT 2

-- name: page
SELECT shown.*, agents.name AS agent FROM proposals JOIN agents ON agents.id = agent_id,
    jsonb_populate_record(proposals, jsonb_build_object('status', status_now(proposals))) AS shown
WHERE proposals.account_id = current_account() AND ($1::uuid IS NULL OR proposals.agent_id = $1)
  AND ($2::text IS NULL OR shown.status = $2) AND ($3::text IS NULL OR proposals.about = $3)
  AND ($4::uuid IS NULL OR proposals.session_id = $4)
  AND ($5::timestamptz IS NULL OR (proposals.created_at, proposals.id) < ($5, $6::uuid))
ORDER BY proposals.created_at DESC, proposals.id DESC LIMIT $7

-- name: with_fingerprint
SELECT id FROM proposals WHERE account_id = current_account() AND agent_id = $1 AND fingerprint = $2

-- name: support
UPDATE proposals SET supported_at = now() WHERE account_id = current_account() AND id = $1 AND status = 'applied'

-- name: count_pending
SELECT count(*) FROM proposals WHERE account_id = current_account() AND status IN ('pending', 'recorded')

-- name: decide
UPDATE proposals SET status = $2, decided_at = now() WHERE account_id = current_account() AND id = $1 AND status <> $2

-- name: set_made
UPDATE proposals SET made_id = $2, made_mark = $3, supported_at = now() WHERE account_id = current_account() AND id = $1

-- name: assessed
UPDATE proposals SET assessment = $2, reasons = $3 WHERE account_id = current_account() AND id = $1

-- name: sources_of_learned
SELECT sources FROM proposals
WHERE account_id = current_account() AND made_id = $1 AND kind <> 'revision' AND $2 = 'learned'

-- name: memories
-- The newest; and whatever their age, the one with this key and those that these sessions recalled.
SELECT id, text, status FROM memories
WHERE account_id = current_account() AND (agent_id = $1 OR shared) AND source <> 'erased' AND id IN (
    (
        SELECT id FROM memories WHERE account_id = current_account() AND (agent_id = $1 OR shared)
        ORDER BY updated_at DESC LIMIT $2
    )
    UNION SELECT id FROM memories WHERE account_id = current_account() AND agent_id = $1 AND key = $3
    UNION SELECT unnest(recalled) FROM turns WHERE account_id = current_account() AND session_id = ANY($4::uuid[])
)
ORDER BY updated_at DESC

-- name: turned_down
SELECT CASE about WHEN 'skill' THEN concat_ws(' ', content ->> 'name', content ->> 'description') ELSE content ->> 'text' END
FROM proposals
WHERE account_id = current_account() AND agent_id = $1 AND about = $2 AND status IN ('rejected', 'undone')
ORDER BY created_at DESC LIMIT 1000

-- name: stale
-- Learned memories that the owner has not said again in time.
SELECT made_id, proposals.id FROM proposals
JOIN agents ON agents.id = proposals.agent_id JOIN memories ON memories.id = made_id
WHERE proposals.account_id = current_account() AND agents.id = $1 AND proposals.status = 'applied'
  AND source = 'learned' AND memories.status = 'active' AND supported_at < now() - make_interval(days => retention_days)
FOR NO KEY UPDATE OF proposals

-- name: expire
UPDATE proposals SET status = 'expired', decided_at = now(), fingerprint = NULL
WHERE account_id = current_account() AND id = $1

-- name: learned
-- Of a skill, what stands in prompts.
SELECT id, coalesce(content ->> 'description', content ->> 'text'), sources FROM proposals
WHERE account_id = current_account() AND agent_id = $1 AND status = 'applied'
