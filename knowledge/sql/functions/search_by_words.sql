-- The best memories (`seeds`) and turns by keywords, each term's rarity, and which shelves hold any passage, or many.
-- A shelf is a partition of the passages (see recall/partitions.py). What may not be told is left out before any LIMIT.
-- `own` are the passages of the memories that name the contact, which are on none of these shelves.
CREATE FUNCTION search_by_words(
    turn_shelf uuid, INOUT shelves uuid[], wanted integer[], turn_weights real[], agent uuid, contact uuid,
    OUT own bigint[], OUT large uuid[], OUT rarities double precision[], OUT seeds bigint[], OUT turns bigint[]
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    account uuid := current_account();
    size bigint;
BEGIN
    own := ARRAY(
        SELECT (SELECT id FROM passages WHERE memory_id = m.id) FROM memories AS m
        WHERE contact IS NOT NULL AND account_id = account AND contacts <> '{}' AND status = 'active'
          AND contact = ANY(contacts) AND (agent_id = agent OR shared)
    );
    WITH sized AS MATERIALIZED (
        SELECT s, counted,
               coalesce(counted, (SELECT count(*) FROM (SELECT FROM passages WHERE shelf = s LIMIT 3000) AS few)) AS held
        FROM unnest(shelves) AS s, LATERAL (
            SELECT max(passages) AS counted FROM term_counts WHERE account_id = account AND shelf = s AND term = 0
        ) AS known
    )
    SELECT array_agg(s), array_agg(s) FILTER (WHERE counted IS NOT NULL), sum(held) INTO shelves, large, size
    FROM sized WHERE held > 0;
    IF shelves IS NULL AND own = '{}' THEN
        RETURN;
    END IF;
    size := coalesce(size, 0) + cardinality(own);

    -- Rare terms are read whole, and common ones, newest first, with what is left of 6,000 postings.
    WITH of_contact AS MATERIALIZED (
        SELECT DISTINCT id, t, cardinality(terms) AS length FROM passages, unnest(terms) AS t
        WHERE id = ANY(own) AND t = ANY(wanted)
    ), spread AS MATERIALIZED (
        SELECT s, t, place, coalesce(
            (SELECT passages FROM term_counts WHERE account_id = account AND shelf = s AND term = t),
            (SELECT count(*) FROM (
                SELECT FROM postings WHERE account_id = account AND shelf = s AND term = t LIMIT 3000
            ) AS few)
        ) AS holders
        FROM unnest(wanted) WITH ORDINALITY AS w (t, place), unnest(shelves) AS s
        UNION ALL
        SELECT NULL, w.t, place, (SELECT count(*) FROM of_contact WHERE t = w.t)
        FROM unnest(wanted) WITH ORDINALITY AS w (t, place)
    ), weighed AS MATERIALIZED (
        SELECT s, t, place, holders,
               ln(1 + (greatest(size - sum(holders) OVER of_term, 0) + 20)::float / (sum(holders) OVER of_term + 0.5)) AS rarity,
               (sum(holders) OVER (PARTITION BY s ORDER BY holders, t) - holders)::bigint AS read_before
        FROM spread WINDOW of_term AS (PARTITION BY t)
    ), scored AS MATERIALIZED (
        SELECT passage_id, bool_or(s IS NOT DISTINCT FROM turn_shelf) AS is_turn,
               sum(weight * rarity * CASE WHEN s = turn_shelf THEN turn_weights[place] ELSE 1 END) AS score
        FROM weighed, LATERAL (
            SELECT passage_id, weight FROM postings WHERE account_id = account AND shelf = s AND term = t
              AND passage_id NOT IN (SELECT id FROM passages WHERE account_id = account AND outdated_by <> '{}')
            ORDER BY passage_id DESC LIMIT greatest(6000 - read_before, 150)
        ) AS posted
        WHERE holders > 0
        GROUP BY passage_id
        UNION ALL
        SELECT id, false, sum(rarity * 2.2 / (1.6 + 0.0375 * length)) FROM of_contact JOIN weighed USING (t)
        WHERE s IS NULL GROUP BY id
    )
    SELECT ARRAY(SELECT max(rarity) FROM weighed GROUP BY place ORDER BY place),
           ARRAY(SELECT passage_id FROM scored WHERE is_turn ORDER BY score DESC, passage_id DESC LIMIT 300),
           ARRAY(SELECT passage_id FROM scored WHERE NOT is_turn ORDER BY score DESC, passage_id DESC LIMIT 40)
    INTO rarities, turns, seeds;
END $$;
