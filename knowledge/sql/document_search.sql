-- name: document
SELECT account_id, agent_id FROM reference_documents WHERE account_id = current_account() AND id = $1

-- name: passages
SELECT id, topic, question, text FROM document_passages
WHERE account_id = current_account() AND document_id = $1 ORDER BY position

-- name: add_index
INSERT INTO document_indexes (document_id, entries, subjects) VALUES ($1, $2, $3) RETURNING id

-- name: vectors
-- The entries of the document's last version that have one.
SELECT wording, e.id FROM document_indexes AS i JOIN document_entries AS e ON e.index_id = i.id
WHERE i.account_id = current_account() AND i.document_id = $1 AND embedding_model <> ''

-- name: add_entries
INSERT INTO document_entries (agent_id, index_id, passage_id, excerpt, wording, terms, embedding_model, embedding, sketch)
SELECT $1, $2, given.passage_id, given.excerpt, given.wording, given.terms, coalesce(embedding_model, ''), embedding, sketch
FROM jsonb_to_recordset($3) AS given (passage_id bigint, excerpt text, wording text, terms integer[], was bigint)
LEFT JOIN LATERAL (
    SELECT embedding_model, embedding, sketch FROM document_entries WHERE account_id = current_account() AND id = was OFFSET 0
) AS earlier ON true

-- name: add_terms
INSERT INTO document_terms (index_id, term, holders, entry_ids)
SELECT $1, term, count(*), (array_agg(id))[1:1000]
FROM document_entries, unnest(terms) AS term WHERE account_id = current_account() AND index_id = $1
GROUP BY term

-- name: drop_others
DELETE FROM document_indexes WHERE account_id = current_account() AND document_id = $1 AND id <> $2

-- name: visible
SELECT i.id AS index_id, d.id AS document_id, title, updated_at, entries
FROM reference_documents AS d JOIN document_indexes AS i ON i.document_id = d.id
WHERE d.account_id = current_account() AND agent_id = $1 AND audience = ANY($2::text[])
ORDER BY i.id

-- name: subjects
SELECT subjects FROM document_indexes WHERE account_id = current_account() AND id = ANY($1::uuid[])

-- name: entries
SELECT * FROM search_entries($1, $2, $3, $4, $5, $6, embedding_of($7), $8)
