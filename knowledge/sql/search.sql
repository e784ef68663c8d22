-- Recall's search. Each query reads a bounded number of rows; `recall/ranking.py` scores what they find.

-- name: use_indexes
-- Row security hides statistics from the planner, and a shelf may be of any size, so the queries below are held to
-- their indexes. It lasts until the transaction ends.
SELECT set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),
       set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
       set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)

-- name: by_words
-- Which shelves hold any passage, and which many; each term's rarity; and the best passages by keywords.
-- $1 the shelf of turns, $2 all shelves, $3 the terms, $4 each term's weight in a turn.
WITH sized AS MATERIALIZED (
    SELECT s, counted,
           coalesce(counted, (SELECT count(*) FROM (SELECT FROM passages WHERE shelf = s LIMIT 3000) AS few)) AS held
    FROM unnest($2::uuid[]) AS s, LATERAL (
        SELECT max(passages) AS counted FROM term_counts WHERE account_id = current_account() AND shelf = s AND term = 0
    ) AS known
), filled AS MATERIALIZED (
    SELECT * FROM sized WHERE held > 0
), spread AS MATERIALIZED (
    SELECT s, t, place, coalesce(
        (SELECT passages FROM term_counts WHERE account_id = current_account() AND shelf = s AND term = t),
        (SELECT count(*) FROM (
            SELECT FROM postings WHERE account_id = current_account() AND shelf = s AND term = t LIMIT 3000
        ) AS few)
    ) AS holders
    FROM unnest($3::integer[]) WITH ORDINALITY AS w (t, place), filled
), weighed AS MATERIALIZED (
    SELECT s, t, place, holders,
           ln(1 + (greatest((SELECT sum(held)::bigint FROM filled) - sum(holders) OVER of_term, 0) + 20)::float
                  / (sum(holders) OVER of_term + 0.5)) AS rarity,
           (sum(holders) OVER (PARTITION BY s ORDER BY holders, t) - holders)::bigint AS read_before
    FROM spread WINDOW of_term AS (PARTITION BY t)
), scored AS MATERIALIZED (
    -- Rare terms are read whole, and common ones, newest first, with what is left of 3,000 postings.
    SELECT passage_id, bool_or(s IS NOT DISTINCT FROM $1::uuid) AS is_turn,
           sum(weight * rarity * CASE WHEN s = $1::uuid THEN ($4::real[])[place] ELSE 1 END) AS score
    FROM weighed, LATERAL (
        SELECT passage_id, weight FROM postings WHERE account_id = current_account() AND shelf = s AND term = t
        ORDER BY passage_id DESC LIMIT greatest(3000 - read_before, 150)
    ) AS posted
    WHERE holders > 0
    GROUP BY passage_id
)
SELECT ARRAY(SELECT s FROM filled) AS filled,
       ARRAY(SELECT s FROM filled WHERE counted IS NOT NULL) AS large,
       ARRAY(SELECT max(rarity) FROM weighed GROUP BY place ORDER BY place) AS rarities,
       ARRAY(SELECT passage_id FROM scored WHERE is_turn ORDER BY score DESC, passage_id DESC LIMIT 40)
       || ARRAY(SELECT passage_id FROM scored WHERE NOT is_turn ORDER BY score DESC, passage_id DESC LIMIT 40) AS seeds

-- name: candidates
-- The passages worth ranking: the best by keywords, by meaning and by date, and the turns around them all.
-- $1 the shelf of turns, $2 to $4 what `by_words` found, $5 the embedder, $6 the question's vector,
-- $7 and $8 the starts and ends of the days that it names.
WITH asked AS MATERIALIZED (
    SELECT embedding_of($6) AS meaning
), seeds AS MATERIALIZED (
    SELECT $4::bigint[] || nearest_passages($2, $3, $5, (TABLE asked), 30) || ARRAY(
        SELECT id FROM (
            SELECT dated.* FROM unnest($7::timestamptz[], $8::timestamptz[]) AS span (first, last), LATERAL (
                SELECT id, embedding, embedding_model, terms FROM passages
                WHERE shelf = $1 AND at >= first AND at < last ORDER BY at LIMIT 500
            ) AS dated ORDER BY first DESC LIMIT 500
        ) AS of_those_days
        ORDER BY CASE WHEN embedding_model = $5 THEN embedding_distance(embedding, (TABLE asked)) END,
                 cardinality(terms) DESC
        LIMIT 20
    )
), sown AS MATERIALIZED (
    SELECT id, session_id, position FROM passages WHERE id = ANY((TABLE seeds)::bigint[]) AND outdated_by = '{}'
), around AS MATERIALIZED (
    SELECT DISTINCT session_id, position + step AS position FROM sown, unnest('{-2,-1,0,1,2}'::integer[]) AS step
    WHERE session_id IS NOT NULL
), found AS (
    SELECT passages.* FROM around JOIN passages USING (session_id, position) WHERE outdated_by = '{}'
    UNION ALL
    SELECT passages.* FROM sown JOIN passages USING (id) WHERE sown.session_id IS NULL
)
-- A sitting is a day of a conversation.
SELECT id, uuid_hash_extended(session_id, floor(date_part('epoch', at) / 86400)::bigint), position, speaker,
       date_part('epoch', at), terms, traits,
       CASE WHEN embedding_model = $5 THEN nullif(1 - embedding_distance(embedding, (TABLE asked)), 'NaN') END
FROM found

-- name: texts
-- What may be shown of these passages. The memory's own row has the last word, not its shelf.
-- $1 the passages, $2 the agent, $3 the channel's audiences, $4 the contact who keyed in their PIN.
WITH p AS MATERIALIZED (
    SELECT q.id, q.agent_id, q.memory_id, q.session_id, q.turn_id FROM passages AS q WHERE q.id = ANY($1::bigint[])
)
SELECT p.id AS passage_id, 'memory' AS source, m.id::text AS source_id, NULL::uuid AS session_id, NULL AS speaker,
       m.updated_at AS at, m.text
FROM p, LATERAL (SELECT * FROM memories WHERE memories.id = p.memory_id OFFSET 0) AS m
WHERE m.account_id = current_account() AND (m.agent_id = $2 OR m.shared) AND m.status = 'active'
  AND m.audience = ANY($3::text[]) AND ('owner' = ANY($3::text[]) OR m.contacts = '{}' OR $4::uuid = ANY(m.contacts))
UNION ALL
SELECT p.id, 'turn', t.id, t.session_id, coalesce(t.speaker, t.role), t.at, t.text
FROM p JOIN turns AS t ON (t.session_id, t.id) = (p.session_id, p.turn_id)
WHERE t.account_id = current_account() AND p.agent_id = $2 AND 'owner' = ANY($3::text[])
