-- A restore undoes the deletion of what an owner keeps, which may have been a mistake. Such an entry of the log has
-- `undoable` in its detail. Any other is repeated, and so are all of earlier releases, which do not say why a row went.
CREATE FUNCTION is_undoable(kind text, target text, changed jsonb) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT current_setting('voice_agent.erasing', true) IS DISTINCT FROM 'on' AND CASE
        WHEN kind = 'deleted' AND target IN (
            'agents', 'agent_assets', 'calendars', 'call_lists', 'contacts', 'contact_numbers', 'lines', 'memories',
            'plans', 'prices', 'pronunciations', 'reference_documents', 'schedules', 'sessions', 'skills'
        ) THEN true
        -- The rest only followed such a deletion, and would follow it again if it were repeated.
        WHEN target = 'assigned_numbers' THEN
            changed ->> 'line_id' IS NOT NULL AND NOT EXISTS (SELECT FROM lines WHERE id = (changed ->> 'line_id')::uuid)
        WHEN kind = 'grant_removed' THEN NOT EXISTS (SELECT FROM agents WHERE id = (changed ->> 'agent_id')::uuid)
        WHEN kind = 'proposal_turned_down' THEN
            changed ->> 'status' = 'undone' AND pg_trigger_depth() > 1
            AND NOT EXISTS (SELECT FROM memories WHERE id = (changed ->> 'made_id')::uuid)
            AND NOT EXISTS (SELECT FROM skills WHERE id = (changed ->> 'made_id')::uuid)
        ELSE false
    END
$$;

CREATE OR REPLACE FUNCTION log_erasure() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    changed jsonb := CASE TG_OP WHEN 'DELETE' THEN to_jsonb(OLD) ELSE to_jsonb(NEW) END;
    owner uuid := coalesce(changed ->> 'account_id', changed ->> 'id');
BEGIN
    -- An account's deletion stands for all else of it.
    IF TG_TABLE_NAME = 'accounts' THEN
        DELETE FROM erasures WHERE account = key_digest(owner::text);
    ELSIF NOT EXISTS (SELECT FROM accounts WHERE id = owner) THEN
        RETURN NULL;
    END IF;
    INSERT INTO erasures (account, kind, target, key, detail)
    VALUES (
        key_digest(owner::text), TG_ARGV[0], TG_TABLE_NAME,
        key_digest(VARIADIC ARRAY(SELECT changed ->> name FROM unnest(string_to_array(TG_ARGV[1], ' ')) AS name)),
        (
            SELECT coalesce(jsonb_object_agg(name, changed #> string_to_array(name, '.')), '{}')
            FROM unnest(string_to_array(TG_ARGV[2], ' ')) AS name
        ) || CASE WHEN is_undoable(TG_ARGV[0], TG_TABLE_NAME, changed) THEN '{"undoable": true}' ELSE '{}' END::jsonb
    );
    RETURN NULL;
END $$;

-- Encrypting a key again leaves its time alone.
CREATE TRIGGER log_key_replaced AFTER UPDATE ON secrets FOR EACH ROW WHEN (NEW.updated_at <> OLD.updated_at)
    EXECUTE FUNCTION log_erasure('deleted', 'account_id name');

-- An MCP server's keys are encrypted together with its address, so a trigger cannot see which of them has changed.
CREATE FUNCTION log_server_key_revoked(server uuid, place jsonb) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    INSERT INTO erasures (account, kind, target, key, detail)
    SELECT key_digest(account_id::text), 'server_key_revoked', 'mcp_servers', key_digest(id::text), place
    FROM mcp_servers WHERE account_id = current_account() AND id = server
$$;

-- knowledge/erasures/marks.py explains the marks.
CREATE FUNCTION log_person_erased(marks text[]) RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    INSERT INTO erasures (account, kind, target, key, detail)
    SELECT key_digest(id::text), 'person_erased', 'contacts', '', jsonb_build_object('marks', marks)
    FROM accounts WHERE id = current_account()
$$;

REVOKE ALL ON FUNCTION log_server_key_revoked, log_person_erased FROM PUBLIC;
GRANT EXECUTE ON FUNCTION log_server_key_revoked, log_person_erased TO voice_agent_app;
