-- name: put
-- It locks the row, so two versions of one document are stored one after the other.
INSERT INTO reference_documents AS old (agent_id, origin, source, title, format, audience)
VALUES ($1, $2, $3, '', '', 'owner')
ON CONFLICT (agent_id, origin, md5(source)) DO UPDATE SET source = old.source
RETURNING *

-- name: lock
SELECT * FROM reference_documents WHERE account_id = current_account() AND id = $1 FOR NO KEY UPDATE

-- name: set_source
UPDATE reference_documents SET origin = $2, source = $3 WHERE account_id = current_account() AND id = $1

-- name: set_options
UPDATE reference_documents SET page_limit = $2, allow_private = $3, refresh_hours = $4::integer, skip_scans = $5,
    own_network = $6, refresh_at = now() + make_interval(hours => $4::integer)
WHERE account_id = current_account() AND id = $1
RETURNING *

-- name: set_contents
UPDATE reference_documents
SET title = CASE WHEN titled THEN title ELSE $2 END, format = $3, passages = $4, warnings = $5, problem = NULL,
    read_at = clock_timestamp(), refresh_at = now() + make_interval(hours => refresh_hours),
    updated_at = CASE WHEN $6 OR (NOT titled AND title <> $2) THEN clock_timestamp() ELSE updated_at END
WHERE account_id = current_account() AND id = $1
RETURNING *

-- name: edit
UPDATE reference_documents
SET title = coalesce($2, title), titled = titled OR $2::text IS NOT NULL, audience = coalesce($3, audience),
    updated_at = clock_timestamp()
WHERE account_id = current_account() AND id = $1
RETURNING *

-- name: set_problem
UPDATE reference_documents SET problem = $2 WHERE account_id = current_account() AND id = $1 RETURNING *

-- name: list
SELECT * FROM reference_documents WHERE account_id = current_account() AND agent_id = $1 ORDER BY created_at, id

-- name: written_with
SELECT * FROM reference_documents AS document
WHERE account_id = current_account() AND agent_id = $1 AND origin = 'written' AND EXISTS (
    SELECT FROM document_passages
    WHERE account_id = current_account() AND document_id = document.id
      AND lower(rtrim(text, '.! ')) = lower(rtrim($2, '.! '))
)

-- name: delete
DELETE FROM reference_documents WHERE account_id = current_account() AND id = $1

-- name: take_due
-- For the operator. Its next time moves on at once: no other runner takes it, and one that dies loses an hour.
UPDATE reference_documents SET refresh_at = now() + interval '1 hour'
WHERE id = (
    SELECT id FROM reference_documents WHERE refresh_at <= now() ORDER BY refresh_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
)
RETURNING *

-- name: passages
SELECT id, position, topic, question, text, source_id, place FROM document_passages
WHERE account_id = current_account() AND document_id = $1 AND position >= $2
ORDER BY position LIMIT $3

-- name: places
SELECT DISTINCT place FROM document_passages WHERE account_id = current_account() AND document_id = $1

-- name: add_passages
INSERT INTO document_passages (document_id, position, topic, question, text, source_id, place)
SELECT $1, position, topic, question, text, source_id, place
FROM jsonb_to_recordset($2) AS new (position integer, topic text, question text, text text, source_id text, place text)
ORDER BY position

-- name: move_passages
UPDATE document_passages AS old SET (position, source_id, place) = (new.position, new.source_id, new.place)
FROM jsonb_to_recordset($1) AS new (id bigint, position integer, source_id text, place text)
WHERE old.account_id = current_account() AND old.id = new.id

-- name: delete_passages
DELETE FROM document_passages WHERE account_id = current_account() AND id = ANY($1::bigint[])

-- name: count_passages
SELECT coalesce(sum(passages), 0) FROM reference_documents WHERE account_id = current_account() AND id <> $1
