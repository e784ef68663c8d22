-- The passages worth ranking: those seeds, the best by meaning and by date, and the turns around them all.
CREATE FUNCTION search_candidates(
    turn_shelf uuid, shelves uuid[], large uuid[], own bigint[], seeds bigint[], model text, meaning halfvec,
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
            -- All of a large shelf's sketches are compared. An index of neighbours would hold every account's.
            IF one_shelf = ANY(large) THEN
                near := ARRAY(
                    SELECT id FROM passages WHERE shelf = one_shelf AND embedding_model = model AND outdated_by = '{}'
                    ORDER BY hamming_distance(sketch, signs) LIMIT 100
                );
                seeds := seeds || ARRAY(SELECT id FROM passages WHERE id = ANY(near) ORDER BY embedding <=> meaning LIMIT 30);
            ELSE
                seeds := seeds || ARRAY(
                    SELECT id FROM passages WHERE shelf = one_shelf AND embedding_model = model AND outdated_by = '{}'
                    ORDER BY embedding <=> meaning LIMIT 30
                );
            END IF;
        END LOOP;
        seeds := seeds || ARRAY(
            SELECT id FROM passages WHERE id = ANY(own) AND (embedding_model = model) IS TRUE
            ORDER BY embedding <=> meaning LIMIT 30
        );
    END IF;

    IF cardinality(starts) > 0 THEN
        seeds := seeds || ARRAY(
            SELECT id FROM (
                SELECT dated.* FROM unnest(starts, ends) AS span (first, last), LATERAL (
                    SELECT id, embedding, embedding_model, terms FROM passages
                    WHERE shelf = turn_shelf AND at >= first AND at < last AND outdated_by = '{}' ORDER BY at LIMIT 500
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
