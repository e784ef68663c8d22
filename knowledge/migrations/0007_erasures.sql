-- What was erased or revoked, so that a restore can do it again. Triggers fill it, so no code path can forget to,
-- and every home keeps a copy in a file. It outlives what it names, and so holds digests in place of keys, and no text
-- but the names of tools and skills.
CREATE TABLE erasures (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    account text NOT NULL,
    -- 'deleted', or the query in `sql/revocations.sql` that repeats it.
    kind text NOT NULL,
    -- The table.
    target text NOT NULL,
    key text NOT NULL,
    detail jsonb NOT NULL DEFAULT '{}'
);

CREATE FUNCTION key_digest(VARIADIC parts text[]) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT left(encode(sha256(convert_to(parts::text, 'UTF8')), 'hex'), 32) $$;

-- Its arguments: the kind; the columns that name the row; and those whose new values are kept, `a.b` for a JSON field.
CREATE FUNCTION log_erasure() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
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
        )
    );
    RETURN NULL;
END $$;

-- For each table whose rows an owner can delete. A row is named by its primary key.
CREATE PROCEDURE log_deletions(target regclass, condition text DEFAULT 'true') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE TRIGGER log_deletion AFTER DELETE ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION log_erasure(%L, %L)',
        target, condition, 'deleted',
        (
            SELECT string_agg(attname, ' ' ORDER BY array_position(conkey, attnum))
            FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY(conkey)
            WHERE conrelid = target AND contype = 'p'
        )
    );
END $$;

CALL log_deletions('accounts');
CALL log_deletions('agents');
CALL log_deletions('secrets');
CALL log_deletions('mcp_servers');
CALL log_deletions('lines');
CALL log_deletions('contacts');
CALL log_deletions('contact_numbers');
CALL log_deletions('memories');
CALL log_deletions('skills');
CALL log_deletions('plans');
CALL log_deletions('sessions', 'OLD.started_at IS NOT NULL');
-- Not when they go with their session or its consent, which has an entry of its own.
CALL log_deletions('turns', 'pg_trigger_depth() = 0');
CALL log_deletions('call_messages', 'pg_trigger_depth() = 0');

CREATE TRIGGER log_consent_lost AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status IN ('withdrawn', 'erased'))
    EXECUTE FUNCTION log_erasure('consent_lost', 'session_id', 'consent_status withdrawal_method withdrawn_at');

CREATE TRIGGER log_line_narrowed AFTER UPDATE ON lines FOR EACH ROW
    WHEN (
        NEW.options -> 'consent' <> OLD.options -> 'consent'
        OR NEW.options -> 'retention_days' <> OLD.options -> 'retention_days'
    )
    EXECUTE FUNCTION log_erasure('line_narrowed', 'id', 'options.consent options.retention_days');
CREATE TRIGGER log_credentials_changed AFTER UPDATE ON lines FOR EACH ROW WHEN (NEW.credentials <> OLD.credentials)
    EXECUTE FUNCTION log_erasure('credentials_changed', 'id');

CREATE TRIGGER log_pin_revoked AFTER UPDATE ON contacts FOR EACH ROW
    WHEN (OLD.pin_hash IS NOT NULL AND NEW.pin_hash IS DISTINCT FROM OLD.pin_hash)
    EXECUTE FUNCTION log_erasure('pin_revoked', 'id');
CREATE TRIGGER log_contact_blocked AFTER UPDATE ON contacts FOR EACH ROW WHEN (NEW.blocked AND NOT OLD.blocked)
    EXECUTE FUNCTION log_erasure('contact_blocked', 'id');

CREATE TRIGGER log_server_disabled AFTER UPDATE ON mcp_servers FOR EACH ROW WHEN (OLD.enabled AND NOT NEW.enabled)
    EXECUTE FUNCTION log_erasure('server_disabled', 'id');
CREATE TRIGGER log_signed_out AFTER UPDATE ON mcp_servers FOR EACH ROW
    WHEN (NEW.status = 'needs_login' AND OLD.status <> 'needs_login')
    EXECUTE FUNCTION log_erasure('signed_out', 'id');

-- A denial may have no row in the backup, so it is its agent that is named.
CREATE TRIGGER log_grant_denied AFTER INSERT OR UPDATE ON grants FOR EACH ROW WHEN (NEW.effect = 'deny')
    EXECUTE FUNCTION log_erasure('grant_denied', 'agent_id', 'channel tool');
CREATE TRIGGER log_deletion AFTER DELETE ON grants FOR EACH ROW WHEN (OLD.effect = 'allow')
    EXECUTE FUNCTION log_erasure('grant_removed', 'agent_id channel tool');
CREATE TRIGGER log_approval_required AFTER UPDATE ON grants FOR EACH ROW
    WHEN (NEW.effect = 'allow' AND NEW.approval IS DISTINCT FROM OLD.approval AND NEW.approval IS NOT false)
    EXECUTE FUNCTION log_erasure('approval_required', 'agent_id channel tool', 'approval');

-- The higher, the more people it admits.
CREATE FUNCTION breadth(audience text) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$ SELECT array_position('{owner,verified,anyone}'::text[], audience) $$;

CREATE TRIGGER log_memory_retired AFTER UPDATE ON memories FOR EACH ROW
    WHEN (NEW.status <> OLD.status AND NEW.status <> 'active')
    EXECUTE FUNCTION log_erasure('memory_retired', 'id', 'status');
CREATE TRIGGER log_memory_narrowed AFTER UPDATE ON memories FOR EACH ROW
    WHEN (
        breadth(NEW.audience) < breadth(OLD.audience) OR (NEW.contacts <> OLD.contacts AND NEW.contacts <> '{}')
        OR NEW.shared < OLD.shared OR (NEW.sensitivity = 'sensitive' AND OLD.sensitivity = 'normal')
    )
    EXECUTE FUNCTION log_erasure('memory_narrowed', 'id', 'audience contacts shared sensitivity');

CREATE TRIGGER log_skill_retired AFTER UPDATE ON skills FOR EACH ROW
    WHEN (NEW.status <> OLD.status AND NEW.status <> 'active')
    EXECUTE FUNCTION log_erasure('skill_retired', 'id', 'status');
CREATE TRIGGER log_skill_narrowed AFTER UPDATE ON skills FOR EACH ROW
    WHEN (
        breadth(NEW.audience) < breadth(OLD.audience)
        OR (NEW.agent_id IS NOT NULL AND NEW.agent_id IS DISTINCT FROM OLD.agent_id)
    )
    EXECUTE FUNCTION log_erasure('skill_narrowed', 'id', 'audience agent_id');
CREATE TRIGGER log_skill_excluded AFTER INSERT ON skill_rules FOR EACH ROW WHEN (NEW.rule = 'exclude')
    EXECUTE FUNCTION log_erasure('skill_excluded', 'agent_id', 'slug');

-- Calls whose webhook was still to be sent when a backup was made. It may have been sent since, so the owner decides.
CREATE TABLE paused_webhooks (
    session_id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account(),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('paused_webhooks');
