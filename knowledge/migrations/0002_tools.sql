CREATE TABLE mcp_servers (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    preset text,
    transport text NOT NULL,
    auth text NOT NULL,
    -- For people to read. The whole address is in `connection`, encrypted, since any part may hold a key.
    address text NOT NULL,
    connection bytea NOT NULL,
    enabled boolean NOT NULL DEFAULT true,
    status text NOT NULL DEFAULT 'untested',
    problem text,
    checked_at timestamptz,
    -- What policy needs of `mcp_tools`, written with it: [name, tool, fingerprint, unusable] for each.
    tool_facts json NOT NULL DEFAULT '[]',
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, name),
    UNIQUE (account_id, id)
);
CALL keep_to_account('mcp_servers');

CREATE TABLE mcp_tools (
    account_id uuid NOT NULL DEFAULT current_account(),
    server_id uuid NOT NULL,
    tool text NOT NULL,
    name text NOT NULL,
    fingerprint text NOT NULL,
    unusable text,
    description text NOT NULL,
    -- Text, since jsonb would put the arguments in another order.
    input_schema text NOT NULL,
    -- As they were before the last change, for the owner's review.
    previous_description text,
    previous_input_schema text,
    PRIMARY KEY (server_id, tool),
    FOREIGN KEY (account_id, server_id) REFERENCES mcp_servers (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('mcp_tools');

-- The MCP client's OAuth state: tokens, its registration, sign-ins under way. All are encrypted.
CREATE TABLE mcp_oauth (
    account_id uuid NOT NULL DEFAULT current_account(),
    server_id uuid NOT NULL,
    key text NOT NULL,
    ciphertext bytea NOT NULL,
    expires_at timestamptz,
    PRIMARY KEY (server_id, key),
    FOREIGN KEY (account_id, server_id) REFERENCES mcp_servers (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('mcp_oauth');

ALTER TABLE grants ADD COLUMN approval boolean, ADD COLUMN seen json NOT NULL DEFAULT '{}';

-- The server is named, not referenced: a pin outlives its server, and then fails closed.
CREATE TABLE route_pins (
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    action text NOT NULL,
    source text NOT NULL,
    server text NOT NULL,
    PRIMARY KEY (agent_id, action),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('route_pins');

CREATE TABLE approvals (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    tool text NOT NULL,
    arguments text NOT NULL,
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved', 'declined', 'used', 'cancelled')),
    decided_by text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CREATE INDEX approvals_recent ON approvals (account_id, created_at DESC);
CREATE INDEX approvals_of_session ON approvals (session_id);
CALL keep_to_account('approvals');

-- All that an agent's policy is resolved from. It enters the account itself, so that one statement is enough.
CREATE FUNCTION policy_inputs(account uuid, agent uuid, on_channel text) RETURNS json
LANGUAGE plpgsql SET role = voice_agent_app AS $$
BEGIN
    PERFORM set_config('voice_agent.account', account::text, true);
    RETURN json_build_object(
        'servers', (
            SELECT coalesce(json_agg(json_build_array(name, preset, enabled, status, tool_facts)), '[]')
            FROM mcp_servers WHERE account_id = account
        ),
        'grants', (
            -- By column, which takes half the time.
            SELECT json_build_array(array_agg(tool), array_agg(effect), array_agg(approval), array_agg(seen))
            FROM grants WHERE account_id = account AND agent_id = agent AND channel = on_channel
        ),
        'pins', (
            SELECT coalesce(json_agg(json_build_array(action, source, server)), '[]')
            FROM route_pins WHERE account_id = account AND agent_id = agent
        )
    );
END $$;
