-- The best passages by keywords, each term's rarity, and which shelves hold any passage, or many.
-- A shelf is a partition of the passages (see recall/partitions.py). Each step reads a bounded number of rows.
CREATE FUNCTION search_by_words(
    turn_shelf uuid, INOUT shelves uuid[], wanted integer[], turn_weights real[],
    OUT large uuid[], OUT rarities double precision[], OUT seeds bigint[]
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    account uuid := current_account();
    size bigint;
BEGIN
    WITH sized AS MATERIALIZED (
        SELECT s, counted,
               coalesce(counted, (SELECT count(*) FROM (SELECT FROM passages WHERE shelf = s LIMIT 3000) AS few)) AS held
        FROM unnest(shelves) AS s, LATERAL (
            SELECT max(passages) AS counted FROM term_counts WHERE account_id = account AND shelf = s AND term = 0
        ) AS known
    )
    SELECT array_agg(s), array_agg(s) FILTER (WHERE counted IS NOT NULL), sum(held) INTO shelves, large, size
    FROM sized WHERE held > 0;
    IF shelves IS NULL THEN
        RETURN;
    END IF;

    -- Rare terms are read whole, and common ones, newest first, with what is left of 3,000 postings.
    WITH spread AS MATERIALIZED (
        SELECT s, t, place, coalesce(
            (SELECT passages FROM term_counts WHERE account_id = account AND shelf = s AND term = t),
            (SELECT count(*) FROM (
                SELECT FROM postings WHERE account_id = account AND shelf = s AND term = t LIMIT 3000
            ) AS few)
        ) AS holders
        FROM unnest(wanted) WITH ORDINALITY AS w (t, place), unnest(shelves) AS s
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
            ORDER BY passage_id DESC LIMIT greatest(3000 - read_before, 150)
        ) AS posted
        WHERE holders > 0
        GROUP BY passage_id
    )
    SELECT ARRAY(SELECT max(rarity) FROM weighed GROUP BY place ORDER BY place),
           ARRAY(SELECT passage_id FROM scored WHERE is_turn ORDER BY score DESC, passage_id DESC LIMIT 40)
           || ARRAY(SELECT passage_id FROM scored WHERE NOT is_turn ORDER BY score DESC, passage_id DESC LIMIT 40)
    INTO rarities, seeds;
END $$;
