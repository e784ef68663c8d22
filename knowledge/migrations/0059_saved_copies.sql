-- What the agent saved of a call that it had read out is erased with the call: a memory, a schedule, a plan, the note.
-- Retention leaves these alone, since the owner asked to keep them.

-- A name or a number is not the call's alone, so a text that shares nothing else with it stays as it is.
CREATE FUNCTION without_words_of(reading readings, said text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    letter CONSTANT text := '[A-Za-z\u00c0-\u1fff\u3040-\ud7ff]';
    token text;
BEGIN
    IF retells(said, reading.words, '{}') THEN
        RETURN '[erased]';
    END IF;
    FOR token IN SELECT DISTINCT one FROM tokens_of(said) AS one WHERE one = folded(one) AND one = ANY(reading.told) LOOP
        said := regexp_replace(said, format('(?<!%s)%s(?!%1$s)', letter, token), '[erased]', 'g');
    END LOOP;
    RETURN said;
END $$;

-- Where a saved text was repeated word for word, as a reminder is when it is due.
CREATE PROCEDURE erase_repeats(account uuid, said text, since timestamptz) LANGUAGE plpgsql AS $$
BEGIN
    CALL erase_copies(account, said, since);
    UPDATE notices SET text = replace(text, said, '[erased]')
    WHERE account_id = account AND created_at >= since AND strpos(text, said) > 0;
    UPDATE runs SET brief = replace(brief, said, '[erased]'), output = replace(output, said, '[erased]')
    WHERE account_id = account AND created_at >= since AND (strpos(brief, said) > 0 OR strpos(output, said) > 0);
    WITH changed AS (
        UPDATE turns SET text = replace(text, said, '[erased]'), is_copy = true
        WHERE account_id = account AND role = 'agent' AND at >= since AND strpos(text, said) > 0
        RETURNING session_id, id
    )
    DELETE FROM passages WHERE (session_id, turn_id) IN (TABLE changed);
END $$;

-- Returns each text that it changed.
CREATE FUNCTION erase_saved(reading readings) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    -- A reading's times are by a worker's clock, and a row's by Postgres's.
    slack CONSTANT interval := '1 minute';
    began CONSTANT timestamptz := reading.since - slack;
    parts uuid[] := with_parts(reading.conversation_id);
    -- What the tools were given, and the times of those whose arguments were not stored.
    asked text;
    unrecorded tstzmultirange;
    one record;
    said text;
    cut text;
BEGIN
    SELECT lower(string_agg(unescaped(arguments), '; ')),
           range_agg(tstzrange(at - slack, greatest(ended_at, at) + slack)) FILTER (WHERE arguments IS NULL)
    INTO asked, unrecorded
    FROM tool_events
    WHERE session_id = ANY(parts) AND status = 'ok' AND at >= reading.since
      AND (covers(reading, session_id, at) OR retells(unescaped(arguments), reading.words, reading.told));
    IF asked IS NULL AND unrecorded IS NULL THEN
        RETURN;
    END IF;

    FOR one IN
        SELECT id, text FROM memories
        WHERE account_id = reading.account_id AND created_at >= began
          AND (strpos(asked, lower(rtrim(text, '.'))) > 0 OR unrecorded @> created_at)
    LOOP
        CONTINUE WHEN without_words_of(reading, one.text) = one.text;
        UPDATE memories
        SET text = '[erased]', key = id::text, status = 'archived', source = 'erased', category = NULL,
            evidence_session_id = NULL, evidence_turn_id = NULL, updated_at = clock_timestamp()
        WHERE id = one.id;
        DELETE FROM passages WHERE memory_id = one.id;
        RETURN NEXT one.text;
    END LOOP;

    FOR one IN
        SELECT id, brief FROM schedules
        WHERE account_id = reading.account_id AND created_at >= began
          AND (strpos(asked, lower(rtrim(brief, '.'))) > 0 OR unrecorded @> created_at)
    LOOP
        cut := without_words_of(reading, one.brief);
        CONTINUE WHEN cut = one.brief;
        -- A reminder still comes. A task or a call would act on half of its words.
        UPDATE schedules
        SET brief = cut, name = without_words_of(reading, name), next_at = CASE WHEN reminder THEN next_at END
        WHERE id = one.id;
        UPDATE runs SET status = 'cancelled', ended_at = now() WHERE schedule_id = one.id AND status = 'queued';
        RETURN NEXT one.brief;
    END LOOP;

    FOR one IN
        SELECT id, value #>> '{}' AS text
        FROM plans, jsonb_path_query(
            jsonb_build_array(
                objective, criteria, jsonb_path_query_array(steps, '$[*].text'), jsonb_path_query_array(steps, '$[*].note')
            ),
            'strict $.** ? (@.type() == "string" && @ != "")'
        ) AS value
        WHERE account_id = reading.account_id AND updated_at >= began
          AND (strpos(asked, lower(value #>> '{}')) > 0 OR unrecorded @> created_at)
    LOOP
        cut := without_words_of(reading, one.text);
        CONTINUE WHEN cut = one.text;
        UPDATE plans
        SET objective = CASE objective WHEN one.text THEN cut ELSE objective END,
            criteria = replace(criteria::text, to_jsonb(one.text)::text, to_jsonb(cut)::text)::jsonb,
            steps = replace(steps::text, to_jsonb(one.text)::text, to_jsonb(cut)::text)::jsonb
        WHERE id = one.id;
        RETURN NEXT one.text;
    END LOOP;

    FOR one IN
        SELECT * FROM document_revisions WHERE session_id = ANY(parts) AND kind = 'note' AND at >= began ORDER BY revision
    LOOP
        -- A save that is under way ends first, and so is among the revisions below.
        PERFORM pg_advisory_xact_lock(hashtextextended('voice-agent documents ' || one.agent_id, 0));
        FOR said IN SELECT string_to_table(one.after, E'\n') EXCEPT SELECT string_to_table(one.before, E'\n') LOOP
            cut := without_words_of(reading, said);
            CONTINUE WHEN cut = said OR NOT coalesce(
                strpos(asked, lower(ltrim(said, '-* '))) > 0 OR unrecorded @> one.at, false
            );
            UPDATE document_revisions
            SET before = replace(before, said, cut), after = replace(after, said, cut),
                reason = CASE revision WHEN one.revision THEN without_words_of(reading, reason) ELSE reason END
            WHERE (agent_id, kind) = (one.agent_id, 'note') AND revision >= one.revision;
            RETURN NEXT said;
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION saved_follow_consent() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    one record;
BEGIN
    -- All are found first, since erasing a text's repeats empties the tool calls that lead to the others.
    FOR one IN
        SELECT said, min(since) - interval '1 minute' AS since
        FROM readings AS reading, erase_saved(reading) AS said
        WHERE account_id = NEW.account_id AND source_id = NEW.session_id AND erased_at IS NULL
        GROUP BY said
    LOOP
        -- A shorter text may stand elsewhere by chance.
        CONTINUE WHEN length(one.said) < 12;
        CALL erase_repeats(NEW.account_id, one.said, one.since);
    END LOOP;
    RETURN NULL;
END $$;
-- Triggers fire in the order of their names, and `copies_follow_consent` empties the readings.
CREATE TRIGGER copies_by_tools AFTER UPDATE ON calls FOR EACH ROW
    WHEN (
        NEW.consent_status <> OLD.consent_status AND NEW.consent_status IN ('withdrawn', 'erased')
        AND NEW.withdrawal_method IS DISTINCT FROM 'retention'
    )
    EXECUTE FUNCTION saved_follow_consent();

REVOKE ALL ON ROUTINE erase_repeats, erase_saved FROM PUBLIC;
