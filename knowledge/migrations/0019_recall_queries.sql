-- Recall's queries are in `sql/search.sql`. Only what names pgvector's operators is in the schema: pgvector may be in
-- a schema that no connection's search path names, and a function keeps what the migration's path finds.
DROP FUNCTION recall_by_words, recall_candidates, recall_texts;

-- Postgres puts the operator in place of the call.
CREATE FUNCTION embedding_distance(one halfvec, other halfvec) RETURNS double precision
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN one <=> other;

-- So many passages of each shelf, nearest in meaning, by the access path that suits the shelf's size.
-- It runs with its caller's rights, under row security.
CREATE FUNCTION nearest_passages(shelves uuid[], large uuid[], model text, meaning halfvec, wanted integer)
RETURNS bigint[] LANGUAGE plpgsql STRICT
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    one_shelf uuid;
    near bigint[];
    seeds bigint[] := '{}';
    signs bit(512) := sketch_of(meaning);
BEGIN
    FOREACH one_shelf IN ARRAY shelves LOOP
        -- The graph holds every shelf, so for one of middling size it is quicker to compare all its sketches.
        IF one_shelf = ANY(large) AND 20000 > (
            SELECT passages FROM term_counts WHERE account_id = current_account() AND shelf = one_shelf AND term = 0
        ) THEN
            near := ARRAY(
                SELECT id FROM passages WHERE shelf = one_shelf AND embedding_model = model
                ORDER BY hamming_distance(sketch, signs) LIMIT 100
            );
            seeds := seeds || ARRAY(SELECT id FROM passages WHERE id = ANY(near) ORDER BY embedding <=> meaning LIMIT wanted);
        ELSIF one_shelf = ANY(large) THEN
            PERFORM set_config('hnsw.ef_search', '100', true), set_config('hnsw.max_scan_tuples', '10000', true),
                    set_config('hnsw.iterative_scan', 'relaxed_order', true);
            seeds := seeds || ARRAY(
                SELECT id FROM (
                    -- `IS TRUE` keeps the planner from the other indexes.
                    SELECT id, embedding FROM passages WHERE (shelf = one_shelf AND embedding_model = model) IS TRUE
                    ORDER BY sketch <~> signs LIMIT 100
                ) AS nearest ORDER BY embedding <=> meaning LIMIT wanted
            );
        ELSE
            seeds := seeds || ARRAY(
                SELECT id FROM (
                    SELECT id, embedding FROM passages WHERE shelf = one_shelf AND embedding_model = model
                    ORDER BY at DESC LIMIT 3000
                ) AS every ORDER BY embedding <=> meaning LIMIT wanted
            );
        END IF;
    END LOOP;
    RETURN seeds;
END $$;
