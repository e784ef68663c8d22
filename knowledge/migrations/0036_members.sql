-- The people of an account. A token with lines of its own has a row too, so that one set of policies serves both.
CREATE TABLE members (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('owner', 'staff')),
    is_token boolean NOT NULL DEFAULT false CHECK (role = 'staff' OR NOT is_token),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id)
);
CREATE UNIQUE INDEX members_name ON members (account_id, lower(name)) WHERE NOT is_token;
CALL keep_to_account('members');
CALL log_deletions('members');
CREATE TRIGGER log_member_demoted AFTER UPDATE ON members FOR EACH ROW WHEN (OLD.role = 'owner' AND NEW.role = 'staff')
    EXECUTE FUNCTION log_erasure('member_demoted', 'id');

-- Of staff. An owner has every line, and no row here.
CREATE TABLE member_lines (
    account_id uuid NOT NULL DEFAULT current_account(),
    member_id uuid NOT NULL,
    line_id uuid NOT NULL,
    PRIMARY KEY (member_id, line_id),
    FOREIGN KEY (account_id, member_id) REFERENCES members (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, line_id) REFERENCES lines (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('member_lines');
CALL log_deletions('member_lines', 'pg_trigger_depth() = 0');

-- An account begins with an owner. A restore may remove the last one that its backup knows, and then makes another.
CREATE FUNCTION provide_owner() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    account uuid := coalesce(to_jsonb(OLD) ->> 'account_id', to_jsonb(NEW) ->> 'id');
BEGIN
    INSERT INTO members (account_id, name, role)
    SELECT id, (
        SELECT free FROM generate_series(1, 1000) AS n, concat_ws(' ', 'Owner', nullif(n, 1)) AS free
        WHERE NOT EXISTS (SELECT FROM members WHERE account_id = account AND lower(members.name) = lower(free))
        ORDER BY n LIMIT 1
    ), 'owner'
    FROM accounts WHERE id = account AND NOT EXISTS (SELECT FROM members WHERE account_id = account AND role = 'owner');
    RETURN NULL;
END $$;
CREATE TRIGGER provide_owner AFTER INSERT ON accounts FOR EACH ROW EXECUTE FUNCTION provide_owner();
CREATE TRIGGER provide_owner AFTER DELETE OR UPDATE OF role ON members FOR EACH ROW WHEN (OLD.role = 'owner')
    EXECUTE FUNCTION provide_owner();
INSERT INTO members (account_id, name, role, created_at) SELECT id, 'Owner', 'owner', created_at FROM accounts;

-- Whom the command line acts as.
CREATE FUNCTION first_owner() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (SELECT id FROM members WHERE account_id = current_account() AND role = 'owner' ORDER BY created_at, id LIMIT 1);

-- Whoever made a token or a link has seen its secret, so it ends with them too.
ALTER TABLE credentials ADD COLUMN member_id uuid, ADD COLUMN issued_by uuid;
UPDATE credentials SET member_id = members.id FROM members WHERE members.account_id = credentials.account_id;
ALTER TABLE credentials
    ALTER member_id SET NOT NULL,
    ADD FOREIGN KEY (account_id, member_id) REFERENCES members (account_id, id) ON DELETE CASCADE,
    ADD FOREIGN KEY (account_id, issued_by) REFERENCES members (account_id, id) ON DELETE CASCADE;

CREATE FUNCTION remove_token_member() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM members WHERE id = OLD.member_id AND is_token;
    RETURN NULL;
END $$;
CREATE TRIGGER remove_token_member AFTER DELETE ON credentials FOR EACH ROW WHEN (OLD.kind = 'token')
    EXECUTE FUNCTION remove_token_member();

-- The name is copied, since the log outlives a member.
ALTER TABLE audit_log ADD COLUMN member_id uuid, ADD COLUMN who text;

-- Staff's requests run as the role voice_agent_staff, which knowledge/prerequisites.py makes. These two are for it.
CREATE FUNCTION current_member() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN nullif(current_setting('voice_agent.member', true), '')::uuid;

-- As the tables' owner, since the policy of member_lines asks it too.
CREATE FUNCTION staff_lines() RETURNS SETOF uuid LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER
    SET search_path FROM CURRENT
    AS $$ SELECT line_id FROM member_lines WHERE account_id = current_account() AND member_id = current_member() $$;

GRANT EXECUTE ON FUNCTION current_account, current_member, staff_lines TO voice_agent_staff;

-- Staff can use no table but through this: the rows that meet the condition, and the columns that the privileges name.
CREATE PROCEDURE open_to_staff(
    target regclass, condition text DEFAULT 'line_id IN (SELECT staff_lines())', privileges text DEFAULT 'SELECT',
    account_column text DEFAULT 'account_id'
) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE POLICY staff ON %s TO voice_agent_staff USING (%I = current_account() AND (%s))',
        target, account_column, condition
    );
    EXECUTE format('GRANT %s ON %s TO voice_agent_staff', privileges, target);
END $$;

CALL open_to_staff('accounts', 'true', 'SELECT (id, name, time_zone, created_at)', 'id');
CALL open_to_staff('members', 'true');
CALL open_to_staff('member_lines');
CALL open_to_staff('lines', 'id IN (SELECT staff_lines())', 'SELECT (id, account_id, number, created_at)');
CALL open_to_staff('bookings');
