-- The passages worth ranking: those seeds, the best by meaning and by date, and the turns around them all.
CREATE FUNCTION search_candidates(
    turn_shelf uuid, shelves uuid[], large uuid[], seeds bigint[], model text, meaning halfvec,
    starts timestamptz[], ends timestamptz[]
) RETURNS TABLE (
    id bigint, sitting bigint, place integer, speaker text, seconds double precision, terms integer[], traits smallint,
    closeness double precision
) LANGUAGE plpgsql
-- pgvector may be in a schema that only the search path of `migrate` names.
SET search_path FROM CURRENT
SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
#variable_conflict use_column
DECLARE
    one_shelf uuid;
    near bigint[];
    signs bit(512) := sketch_of(meaning);
BEGIN
    IF meaning IS NOT NULL THEN
        FOREACH one_shelf IN ARRAY shelves LOOP
            -- The graph holds every shelf, so for one of middling size it is quicker to compare all its sketches.
            IF one_shelf = ANY(large) AND 20000 > (
                SELECT passages FROM term_counts WHERE account_id = current_account() AND shelf = one_shelf AND term = 0
            ) THEN
                near := ARRAY(
                    SELECT id FROM passages WHERE shelf = one_shelf AND embedding_model = model
                    ORDER BY hamming_distance(sketch, signs) LIMIT 100
                );
                seeds := seeds || ARRAY(SELECT id FROM passages WHERE id = ANY(near) ORDER BY embedding <=> meaning LIMIT 30);
            ELSIF one_shelf = ANY(large) THEN
                PERFORM set_config('hnsw.ef_search', '100', true), set_config('hnsw.max_scan_tuples', '10000', true),
                        set_config('hnsw.iterative_scan', 'relaxed_order', true);
                seeds := seeds || ARRAY(
                    SELECT id FROM (
                        -- `IS TRUE` keeps the planner from the other indexes.
                        SELECT id, embedding FROM passages WHERE (shelf = one_shelf AND embedding_model = model) IS TRUE
                        ORDER BY sketch <~> signs LIMIT 100
                    ) AS nearest ORDER BY embedding <=> meaning LIMIT 30
                );
            ELSE
                seeds := seeds || ARRAY(
                    SELECT id FROM (
                        SELECT id, embedding FROM passages WHERE shelf = one_shelf AND embedding_model = model
                        ORDER BY at DESC LIMIT 3000
                    ) AS every ORDER BY embedding <=> meaning LIMIT 30
                );
            END IF;
        END LOOP;
    END IF;

    IF cardinality(starts) > 0 THEN
        seeds := seeds || ARRAY(
            SELECT id FROM (
                SELECT dated.* FROM unnest(starts, ends) AS span (first, last), LATERAL (
                    SELECT id, embedding, embedding_model, terms FROM passages
                    WHERE shelf = turn_shelf AND at >= first AND at < last ORDER BY at LIMIT 500
                ) AS dated ORDER BY first DESC LIMIT 500
            ) AS of_those_days
            ORDER BY CASE WHEN embedding_model = model THEN embedding <=> meaning END, cardinality(terms) DESC LIMIT 20
        );
    END IF;

    RETURN QUERY
    WITH seeded AS MATERIALIZED (
        SELECT id, session_id, position FROM passages WHERE id = ANY(seeds) AND outdated_by = '{}'
    ), around AS MATERIALIZED (
        SELECT DISTINCT session_id, position + step AS position FROM seeded, unnest('{-2,-1,0,1,2}'::integer[]) AS step
        WHERE session_id IS NOT NULL
    ), found AS (
        SELECT passages.* FROM around JOIN passages USING (session_id, position) WHERE outdated_by = '{}'
        UNION ALL
        SELECT passages.* FROM seeded JOIN passages USING (id) WHERE seeded.session_id IS NULL
    )
    -- A sitting is a day of a conversation.
    SELECT id, uuid_hash_extended(session_id, floor(date_part('epoch', at) / 86400)::bigint), position, speaker,
           date_part('epoch', at), terms, traits,
           CASE WHEN embedding_model = model THEN nullif(1 - (embedding <=> meaning), 'NaN') END
    FROM found;
END $$;
