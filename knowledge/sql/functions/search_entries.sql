-- The entries of documents that are worth ranking: the best by keywords, by meaning, and under each subject that was
-- named. Every row also says how many entries hold each wanted term. The document's own row decides who may see it.
-- `known` are the indexes of the documents that the conversation has read the titles of.
CREATE FUNCTION search_entries(
    agent uuid, audiences text[], known uuid[], wanted integer[], subjects integer[], model text, meaning halfvec,
    most integer
) RETURNS TABLE (
    index_id uuid, passage_id bigint, excerpt text, terms integer[], closeness double precision, holders integer[],
    topic text, question text, text text, source_id text, place text
) LANGUAGE plpgsql STABLE
-- pgvector may be in a schema that only the search path of `migrate` names.
SET search_path FROM CURRENT
SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
#variable_conflict use_column
DECLARE
    account uuid := current_account();
    signs bit(512) := sketch_of(meaning);
    visible uuid[];
    size double precision;
    counts integer[];
    seeds bigint[];
    near bigint[];
    subject integer;
BEGIN
    SELECT array_agg(i.id), sum(i.entries) INTO visible, size
    FROM reference_documents AS d JOIN document_indexes AS i ON i.document_id = d.id
    WHERE d.account_id = account AND d.agent_id = agent AND d.audience = ANY(audiences)
      AND (i.id = ANY(known)) IS TRUE;

    -- `IS TRUE` keeps the planner to one look-up for each term, however many documents there are.
    WITH posted AS MATERIALIZED (
        SELECT at, holders, entry_ids, sum(holders) OVER (PARTITION BY at) AS in_all
        FROM unnest(wanted) WITH ORDINALITY AS w (t, at)
        LEFT JOIN document_terms ON account_id = account AND term = t AND (index_id = ANY(visible)) IS TRUE
    )
    SELECT ARRAY(SELECT coalesce(max(in_all), 0) FROM posted GROUP BY at ORDER BY at),
           ARRAY(
               SELECT id FROM (
                   -- Rare terms first, and common ones for as long as 3,000 entries allow.
                   SELECT unnest(entry_ids) AS id, ln(1 + size / in_all) AS rarity
                   FROM (SELECT * FROM posted WHERE holders > 0 ORDER BY in_all) AS rarest LIMIT 3000
               ) AS held GROUP BY id ORDER BY sum(rarity) DESC, id LIMIT most
           )
    INTO counts, seeds;

    FOREACH subject IN ARRAY subjects LOOP
        near := ARRAY(
            SELECT unnest(entry_ids) FROM document_terms
            WHERE account_id = account AND term = subject AND (index_id = ANY(visible)) IS TRUE LIMIT 1000
        );
        seeds := seeds || ARRAY(
            SELECT id FROM document_entries WHERE id = ANY(near)
            ORDER BY CASE WHEN embedding_model = model THEN embedding <=> meaning END, terms && wanted DESC, id LIMIT most
        );
    END LOOP;

    IF meaning IS NOT NULL THEN
        near := ARRAY(
            SELECT id FROM document_entries WHERE index_id = ANY(visible) AND embedding_model = model
            ORDER BY hamming_distance(sketch, signs) LIMIT 5 * most
        );
        seeds := seeds || ARRAY(SELECT id FROM document_entries WHERE id = ANY(near) ORDER BY embedding <=> meaning LIMIT most);
    END IF;

    RETURN QUERY
    SELECT e.index_id, e.passage_id, e.excerpt, e.terms,
           CASE WHEN e.embedding_model = model THEN nullif(1 - (e.embedding <=> meaning), 'NaN') END, counts,
           p.topic, p.question, p.text, p.source_id, p.place
    FROM document_entries AS e, LATERAL (SELECT * FROM document_passages WHERE id = e.passage_id OFFSET 0) AS p
    WHERE e.id = ANY(seeds)
    ORDER BY e.id;
END $$;
