-- name: unembedded
-- A new memory does not wait for the rest of a long document. An index serves `<` and `>`, and would not serve `<>`.
SELECT false, id, coalesce(
    (SELECT text FROM memories WHERE id = memory_id),
    (SELECT text FROM turns WHERE session_id = waiting.session_id AND id = turn_id)
)
FROM (
    (SELECT * FROM passages WHERE agent_id = $1 AND embedding_model < $2 ORDER BY embedding_model LIMIT $3)
    UNION ALL
    (SELECT * FROM passages WHERE agent_id = $1 AND embedding_model > $2 ORDER BY embedding_model LIMIT $3)
) AS waiting
WHERE account_id = current_account()
UNION ALL
SELECT true, id, wording FROM (
    (SELECT * FROM document_entries WHERE agent_id = $1 AND embedding_model < $2 ORDER BY embedding_model LIMIT $3)
    UNION ALL
    (SELECT * FROM document_entries WHERE agent_id = $1 AND embedding_model > $2 ORDER BY embedding_model LIMIT $3)
) AS waiting
WHERE account_id = current_account()
LIMIT $3

-- name: count_unembedded
SELECT count(*) FROM (
    SELECT account_id, agent_id, embedding_model FROM passages
    UNION ALL
    SELECT account_id, agent_id, embedding_model FROM document_entries
) AS every
WHERE account_id = current_account() AND agent_id = $1 AND (embedding_model < $2 OR embedding_model > $2)

-- name: store
WITH given AS (
    SELECT is_entry, id, embedding_of(vector) AS vector
    FROM unnest($2::boolean[], $3::bigint[], $4::text[]) AS given (is_entry, id, vector)
), of_passages AS (
    UPDATE passages SET embedding_model = $1, embedding = vector, sketch = sketch_of(vector) FROM given
    WHERE NOT is_entry AND account_id = current_account() AND passages.id = given.id AND passages.id = ANY($3)
)
UPDATE document_entries AS e SET embedding_model = $1, embedding = vector, sketch = sketch_of(vector) FROM given
WHERE is_entry AND account_id = current_account() AND e.id = given.id AND e.id = ANY($3)

-- name: clear
WITH of_passages AS (
    UPDATE passages SET embedding_model = '', embedding = NULL, sketch = NULL
    WHERE account_id = current_account()
      AND id = ANY(ARRAY(SELECT id FROM passages WHERE agent_id = $1 AND embedding_model = $2 LIMIT $3))
    RETURNING id
), of_entries AS (
    UPDATE document_entries SET embedding_model = '', embedding = NULL, sketch = NULL
    WHERE account_id = current_account()
      AND id = ANY(ARRAY(SELECT id FROM document_entries WHERE agent_id = $1 AND embedding_model = $2 LIMIT $3))
    RETURNING id
)
SELECT EXISTS (TABLE of_passages UNION ALL TABLE of_entries)

-- name: sketches
SELECT string_agg(int8send(id) || bit_send(sketch), '') FROM (
    SELECT id, sketch FROM passages
    WHERE shelf = $2 AND embedding_model = $3 AND account_id = current_account() AND outdated_by = '{}'
      AND id < (
          SELECT coalesce(min(id), 9223372036854775807) FROM (
              SELECT id FROM passages WHERE agent_id = $1 AND (embedding_model < $3 OR embedding_model > $3) OFFSET 0
          ) AS waiting
      )
    ORDER BY id LIMIT $4
) AS oldest
