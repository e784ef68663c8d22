-- A list's objective and facts go with the last of its calls, unless it still has someone to ring.
CREATE FUNCTION clear_list_of_call() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    spent uuid;
BEGIN
    UPDATE call_lists SET brief = erased_brief(brief, true)
    WHERE id IN (SELECT list_id FROM call_list_entries WHERE session_id = NEW.session_id) AND NOT EXISTS (
        SELECT FROM call_list_entries AS entry LEFT JOIN calls USING (session_id)
        WHERE list_id = call_lists.id
          AND (consent_status NOT IN ('withdrawn', 'erased') OR entry.state <> 'done' AND call_lists.state <> 'cancelled')
    )
    RETURNING id INTO spent;
    UPDATE call_list_entries SET name = NULL, variables = '{}', problem = NULL WHERE list_id = spent;
    RETURN NULL;
END $$;
-- By its name it runs after clear_list_entry.
CREATE TRIGGER clear_list_of_call AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status IN ('withdrawn', 'erased'))
    EXECUTE FUNCTION clear_list_of_call();
