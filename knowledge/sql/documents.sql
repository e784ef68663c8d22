-- name: current
SELECT kind, revision, after AS text FROM document_revisions
WHERE account_id = current_account() AND agent_id = $1 AND kind = $2
ORDER BY revision DESC LIMIT 1

-- name: save
INSERT INTO document_revisions (agent_id, kind, revision, before, after, source, session_id, reason, undoes)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (agent_id, kind, revision) DO NOTHING
RETURNING *

-- name: fold
-- It takes the next number, so that whoever read the text before this is still told that theirs is stale.
UPDATE document_revisions SET revision = revision + 1, after = $4
WHERE account_id = current_account() AND agent_id = $1 AND kind = $2 AND revision = $3
  AND source = 'owner' AND reason = $5 AND before <> $4 AND at > now() - $6::interval
RETURNING revision

-- name: history
SELECT revision, source, reason, undoes, session_id, at, revision <> ALL($5::integer[]) AS undone
FROM document_revisions
WHERE account_id = current_account() AND agent_id = $1 AND kind = $2 AND ($3::numeric IS NULL OR revision < $3)
ORDER BY revision DESC LIMIT $4

-- name: revisions
SELECT * FROM document_revisions
WHERE account_id = current_account() AND agent_id = $1 AND kind = $2
ORDER BY revision DESC LIMIT $3

-- name: revision
-- Numeric, so that any number is merely not found.
SELECT * FROM document_revisions
WHERE account_id = current_account() AND agent_id = $1 AND kind = $2 AND revision = $3::numeric

-- name: lineage
SELECT revision, undoes FROM document_revisions
WHERE account_id = current_account() AND agent_id = $1 AND kind = $2
ORDER BY revision DESC

-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('voice-agent documents ' || $1::uuid, 0))
