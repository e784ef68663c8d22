-- Erasing a person cuts their name and number out of rows that otherwise stay. A restore has to cut the same, from a log
-- that may not hold what was cut. So a text is taken in pieces, which are its lines or the strings of its JSON, and the
-- log names a piece by its length and 16 bits of its hash: enough to find it in its row, and too few to guess it from.
--
-- `cuts` is true for the whole text, or has for each such name the [start, end) of what goes, last first.
CREATE FUNCTION with_cuts(whole text, cuts jsonb, is_json boolean) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    piece text;
    span jsonb;
    pieces text[] := '{}';
BEGIN
    IF cuts = 'true' THEN
        RETURN '[erased]';
    END IF;
    FOR piece IN
        SELECT matched[1]
        FROM regexp_matches(whole, CASE WHEN is_json THEN '"(?:[^"\\]|\\.)*"|[^"]+' ELSE '[^\n]+|\n' END, 'g') AS matched
    LOOP
        FOR span IN
            SELECT jsonb_array_elements(
                cuts -> (length(piece) || ' ' || left(encode(sha256(convert_to(piece, 'UTF8')), 'hex'), 4))
            ) WHERE NOT is_json OR starts_with(piece, '"')
        LOOP
            piece := left(piece, (span ->> 0)::integer) || '[erased]' || substr(piece, (span ->> 1)::integer + 1);
        END LOOP;
        pieces := pieces || piece;
    END LOOP;
    RETURN array_to_string(pieces, '');
END $$;

-- The expression for how the log names the row `held` of a table.
CREATE FUNCTION logged_key(target regclass) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format(
        'key_digest(%s)',
        string_agg(format('to_jsonb(held.%I) #>> ''{}''', attname), ', ' ORDER BY array_position(conkey, attnum))
    )
    FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY(conkey)
    WHERE conrelid = target AND contype = 'p'
$$;

-- Each entry's `detail` has the cuts for each column. Without an account it is for the operator, who replays the log.
CREATE FUNCTION cut_texts(entries jsonb, account uuid) RETURNS TABLE (account_id uuid, id text) LANGUAGE plpgsql AS $$
DECLARE
    place record;
BEGIN
    FOR place IN
        SELECT DISTINCT entry.target, attname, atttypid::regtype::text AS type
        FROM jsonb_to_recordset(entries) AS entry (target text, detail jsonb), jsonb_object_keys(detail) AS name
        JOIN pg_attribute ON attname = name
        WHERE attrelid = entry.target::regclass
    LOOP
        RETURN QUERY EXECUTE format(
            'UPDATE %1$I AS held SET %2$I = %3$s FROM jsonb_to_recordset($1) AS entry (target text, key text, detail jsonb)'
            ' WHERE entry.target = %1$L AND entry.key = %4$s AND entry.detail ? %2$L AND held.%2$I::text <> '''''
            ' AND ($2 IS NULL OR held.account_id = $2) RETURNING held.account_id, entry.key',
            place.target, place.attname,
            format(
                CASE place.type
                    WHEN 'text' THEN 'with_cuts(held.%1$I, entry.detail -> %1$L, false)'
                    WHEN 'jsonb' THEN 'with_cuts(held.%1$I::text, entry.detail -> %1$L, true)::jsonb'
                    WHEN 'text[]' THEN 'ARRAY(SELECT jsonb_array_elements_text('
                        'with_cuts(to_jsonb(held.%1$I)::text, entry.detail -> %1$L, true)::jsonb))'
                END,
                place.attname
            ),
            logged_key(place.target::regclass)
        ) USING entries, account;
    END LOOP;
END $$;
REVOKE ALL ON FUNCTION cut_texts FROM PUBLIC;

-- Cuts or deletes rows of the current account, and logs that. An entry without cuts is a deletion.
CREATE FUNCTION erase_in_rows(table_name text, entries jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    logged jsonb;
BEGIN
    -- What is append-only stays so. Of the prompts, which are too, words may go and nothing else.
    IF current_account() IS NULL OR NOT (
        has_table_privilege('voice_agent_app', table_name, 'UPDATE') OR (
            table_name = 'policy_snapshots'
            AND NOT EXISTS (SELECT FROM jsonb_array_elements(entries) AS one WHERE one -> 'detail' = '{}')
        )
    ) THEN
        RAISE insufficient_privilege USING MESSAGE = format('nothing is erased in %I', table_name);
    END IF;
    WITH added AS (
        INSERT INTO erasures (account, kind, target, key, detail)
        SELECT key_digest(current_account()::text), CASE detail WHEN '{}' THEN 'deleted' ELSE 'text_cut' END,
               table_name, key, detail
        FROM jsonb_to_recordset(entries) AS entry (key text, detail jsonb)
        RETURNING target, key, detail
    )
    SELECT jsonb_agg(added) INTO logged FROM added;
    PERFORM cut_texts(logged, current_account());
    IF EXISTS (SELECT FROM jsonb_array_elements(entries) AS one WHERE one -> 'detail' = '{}') THEN
        EXECUTE format(
            'DELETE FROM %I AS held USING jsonb_to_recordset($1) AS entry (key text, detail jsonb)'
            ' WHERE held.account_id = current_account() AND entry.detail = ''{}'' AND entry.key = %s',
            table_name, logged_key(table_name::regclass)
        ) USING entries;
    END IF;
END $$;
REVOKE ALL ON FUNCTION erase_in_rows FROM PUBLIC;
GRANT EXECUTE ON FUNCTION erase_in_rows TO voice_agent_app;
