-- name: passage_of
SELECT id, embedding_model, embedding::text FROM passages WHERE account_id = current_account() AND memory_id = $1

-- name: alike
-- Every passage is compared, since an index could miss one. Where there is no vector, two words in common are enough.
SELECT id FROM (
    SELECT id, CASE WHEN embedding_model = $4 THEN nullif(1 - (embedding <=> (SELECT embedding_of($5))), 'NaN') END AS closeness,
           (SELECT count(*) FROM unnest($3::integer[]) AS term WHERE terms && $3 AND term = ANY(terms)) AS in_common
    FROM passages
    WHERE account_id = current_account() AND outdated_by = '{}' AND id <> ALL($6::bigint[]) AND (
        agent_id = $1 OR ($2 AND memory_id IS NULL)
        OR memory_id IN (SELECT id FROM memories WHERE account_id = current_account() AND shared)
    )
    OFFSET 0
) AS compared
WHERE closeness >= $7 OR (in_common > 0 AND closeness >= $8) OR (closeness IS NULL AND in_common >= 2)
ORDER BY coalesce(closeness, in_common::float / greatest(cardinality($3), 1)) DESC, id DESC LIMIT $9

-- name: described
SELECT coalesce(memory_id::text, concat_ws(':', 'transcript', left(p.session_id::text, 8), left(md5(p.session_id::text || turn_id), 8)))
           AS reference,
       CASE WHEN memory_id IS NULL THEN 'turn' ELSE 'memory' END AS source, p.session_id,
       coalesce(turns.speaker, role) AS speaker, p.at, coalesce(memories.text, turns.text) AS text
FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (id, place) JOIN passages AS p USING (id)
LEFT JOIN memories ON memories.id = memory_id
LEFT JOIN turns ON (turns.session_id, turns.id) = (p.session_id, turn_id)
WHERE p.account_id = current_account()
ORDER BY place

-- name: cited
SELECT id FROM passages
WHERE account_id = current_account() AND session_id BETWEEN $1 AND $2 AND left(md5(session_id::text || turn_id), 8) = $3

-- name: restore
UPDATE passages SET outdated_by = '{}' WHERE account_id = current_account() AND id = $1

-- name: forgotten
SELECT session_id, turn_id FROM unnest($1::uuid[], $2::text[]) AS given (session_id, turn_id)
JOIN passages USING (session_id, turn_id)
WHERE account_id = current_account() AND EXISTS (
    SELECT FROM unnest(outdated_by) AS cause
    WHERE NOT EXISTS (SELECT FROM memories WHERE id = cause AND status = 'superseded')
)

-- name: repeating
-- A turn with a stale term, if it has enough of the memory's terms, alone or with the turn that it answers, or all of
-- several stale ones. The memory's evidence. And, in whatever words, the agent's replies to those turns and the ones
-- that it wrote with the memory at hand.
WITH holding AS MATERIALIZED (
    SELECT id, session_id, position, turn_id, held, ARRAY(SELECT unnest(held) INTERSECT SELECT unnest($4::integer[])) AS stale
    FROM (
        SELECT passage_id, array_agg(term) AS held FROM postings
        WHERE account_id = current_account() AND shelf = ANY($2::uuid[]) AND term = ANY($3::integer[])
        GROUP BY passage_id
    ) AS posted JOIN passages ON id = passage_id
), repeating AS (
    SELECT this.id FROM holding AS this
    LEFT JOIN holding AS before ON (before.session_id, before.position) = (this.session_id, this.position - 1)
    WHERE this.stale <> '{}' AND (
        cardinality(this.held) >= $5 OR cardinality(this.stale) >= greatest(cardinality($4), 2)
        OR (NOT this.stale <@ before.held AND (SELECT count(DISTINCT term) FROM unnest(this.held || before.held) AS term) >= $5)
    )
    UNION
    SELECT passages.id FROM memories JOIN passages ON (session_id, turn_id) = (evidence_session_id, evidence_turn_id)
    WHERE memories.id = $1
)
TABLE repeating
UNION
SELECT reply.id FROM repeating JOIN passages AS told USING (id)
JOIN passages AS reply ON (reply.session_id, reply.position) = (told.session_id, told.position + 1)
JOIN turns ON (turns.session_id, turns.id) = (reply.session_id, reply.turn_id)
WHERE role = 'agent'
UNION
SELECT passages.id FROM turns JOIN passages ON (passages.session_id, turn_id) = (turns.session_id, turns.id)
WHERE turns.account_id = current_account() AND recalled <> '{}' AND $1 = ANY(recalled)

-- name: outdate
UPDATE passages SET outdated_by = outdated_by || $1::uuid
WHERE account_id = current_account() AND id = ANY($2::bigint[]) AND $1 <> ALL(outdated_by)
