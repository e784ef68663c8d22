-- The pairs of these passages, the earlier first, whose vectors have at least this cosine similarity.
CREATE FUNCTION search_alike(wanted bigint[], least_similarity double precision) RETURNS TABLE (earlier bigint, later bigint)
LANGUAGE plpgsql STABLE
-- pgvector may be in a schema that only the search path of `migrate` names.
SET search_path FROM CURRENT
SET plan_cache_mode = force_generic_plan SET jit = off SET enable_seqscan = off AS $$
BEGIN
    RETURN QUERY
    WITH p AS MATERIALIZED (SELECT id, at, embedding_model, embedding FROM passages WHERE id = ANY(wanted))
    SELECT a.id, b.id FROM p AS a, p AS b
    WHERE CASE WHEN a.at < b.at AND a.embedding_model = b.embedding_model
               THEN a.embedding <=> b.embedding <= 1 - least_similarity END;
END $$;
