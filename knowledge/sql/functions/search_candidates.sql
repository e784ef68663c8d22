-- The passages worth ranking: those seeds, the best by words, by meaning and by date, and the turns around them all.
-- `held` are the nearest of the turns up to `held_until`, whose sketches the caller has compared (recall/sketches.py).
CREATE FUNCTION search_candidates(
    turn_shelf uuid, shelves uuid[], large uuid[], own bigint[], seeds bigint[], by_words bigint[],
    model text, meaning halfvec, speakers text[], starts timestamptz[], ends timestamptz[], before interval, after interval,
    held bigint[], held_until bigint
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
    account uuid := current_account();
    one_shelf uuid;
    near bigint[];
    by_meaning bigint[];
    signs bit(512) := sketch_of(meaning);
BEGIN
    IF meaning IS NOT NULL THEN
        FOREACH one_shelf IN ARRAY coalesce(shelves, '{}') LOOP
            -- All of a large shelf's sketches are compared. An index of neighbours would hold every account's.
            IF one_shelf = ANY(large) THEN
                near := ARRAY(
                    SELECT id FROM passages WHERE shelf = one_shelf AND embedding_model = model AND outdated_by = '{}'
                      AND account_id = account AND id > CASE WHEN one_shelf = turn_shelf THEN held_until ELSE 0 END
                    ORDER BY hamming_distance(sketch, signs) LIMIT 400
                );
            ELSE
                near := ARRAY(
                    SELECT id FROM passages WHERE shelf = one_shelf AND embedding_model = model AND outdated_by = '{}'
                    ORDER BY embedding <=> meaning LIMIT 200
                );
            END IF;
            IF one_shelf = turn_shelf THEN
                by_meaning := near || held;
            ELSE
                seeds := seeds || ARRAY(SELECT id FROM passages WHERE id = ANY(near) ORDER BY embedding <=> meaning LIMIT 30);
            END IF;
        END LOOP;
        seeds := seeds || ARRAY(
            SELECT id FROM passages WHERE id = ANY(own) AND (embedding_model = model) IS TRUE
            ORDER BY embedding <=> meaning LIMIT 30
        );
    END IF;

    -- Each way to find turns gives its best of all, its best by the named speakers, and of those its best near the
    -- named days. In a long history, the best of all are mostly someone else's, or of another time.
    seeds := seeds || ARRAY(
        WITH pooled AS (
            SELECT 'words' AS way, id, speaker, at, place::double precision AS distance, 0 AS length
            FROM unnest(by_words) WITH ORDINALITY AS best (id, place) JOIN passages USING (id)
            UNION ALL
            SELECT 'meaning', id, speaker, at, embedding <=> meaning, 0 FROM passages
            -- Written so that the ids choose the index.
            WHERE id = ANY(by_meaning) AND (shelf = turn_shelf AND embedding_model = model AND outdated_by = '{}') IS TRUE
            UNION ALL
            (
                SELECT 'day', dated.* FROM unnest(starts, ends) AS span (first, last), LATERAL (
                    SELECT id, speaker, at, CASE WHEN embedding_model = model THEN embedding <=> meaning END, cardinality(terms)
                    FROM passages
                    WHERE shelf = turn_shelf AND at >= first AND at < last AND outdated_by = '{}'
                      AND (speakers = '{}' OR speaker = ANY(speakers) OR speaker IS NULL)
                    ORDER BY at LIMIT 500
                ) AS dated ORDER BY first DESC LIMIT 500
            )
        ), marked AS (
            SELECT *, speakers = '{}' OR (speaker = ANY(speakers)) IS TRUE AS named, EXISTS (
                SELECT FROM unnest(starts, ends) AS span (first, last) WHERE at >= first - before AND at < last + after
            ) AS dated
            FROM pooled
        )
        SELECT id FROM (
            SELECT id, way, named, dated,
                   row_number() OVER (PARTITION BY way ORDER BY distance, length DESC) AS of_all,
                   row_number() OVER (PARTITION BY way, named ORDER BY distance, length DESC) AS of_named,
                   row_number() OVER (PARTITION BY way, named, dated ORDER BY distance, length DESC) AS of_dated
            FROM marked
        ) AS placed
        WHERE of_all <= 20 OR (named AND way <> 'day' AND (of_named <= 35 OR (dated AND of_dated <= 15)))
    );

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
