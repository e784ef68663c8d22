-- What may be shown of these passages. The memory's own row has the last word, not its shelf.
CREATE FUNCTION search_texts(wanted bigint[], agent uuid, audiences text[], contact uuid, sensitive boolean) RETURNS TABLE (
    passage_id bigint, source text, source_id text, session_id uuid, speaker text, at timestamptz, text text
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    RETURN QUERY
    WITH p AS MATERIALIZED (
        SELECT q.id, q.agent_id, q.memory_id, q.session_id, q.turn_id FROM passages AS q WHERE q.id = ANY(wanted)
    )
    SELECT p.id, 'memory', m.id::text, NULL::uuid, NULL, m.updated_at, m.text
    FROM p, LATERAL (SELECT * FROM memories WHERE memories.id = p.memory_id OFFSET 0) AS m
    WHERE m.account_id = current_account() AND (m.agent_id = agent OR m.shared) AND m.status = 'active'
      AND m.audience = ANY(audiences) AND ('owner' = ANY(audiences) OR m.contacts = '{}' OR contact = ANY(m.contacts))
      AND (sensitive OR m.sensitivity = 'normal')
    UNION ALL
    SELECT p.id, 'turn', t.id, t.session_id, coalesce(t.speaker, t.role), t.at, t.text
    FROM p JOIN turns AS t ON (t.session_id, t.id) = (p.session_id, p.turn_id)
    WHERE t.account_id = current_account() AND p.agent_id = agent AND 'owner' = ANY(audiences) AND sensitive;
END $$;
