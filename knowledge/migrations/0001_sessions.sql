CREATE EXTENSION IF NOT EXISTS vector;

-- The product does an account's work as this role, which owns nothing and cannot log in.
-- Roles belong to the whole cluster, so another database may have made it, or be making it now.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'voice_agent_app') THEN
        CREATE ROLE voice_agent_app NOLOGIN;
        GRANT voice_agent_app TO CURRENT_USER;
    END IF;
EXCEPTION WHEN duplicate_object OR unique_violation THEN
    NULL;
END $$;
DO $$
BEGIN
    IF NOT pg_has_role('voice_agent_app', 'MEMBER') THEN
        GRANT voice_agent_app TO CURRENT_USER;
    END IF;
    IF NOT has_schema_privilege('voice_agent_app', current_schema(), 'USAGE') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %I TO voice_agent_app', current_schema());
    END IF;
END $$;

CREATE FUNCTION current_account() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT nullif(current_setting('voice_agent.account', true), '')::uuid $$;

-- The app role sees the current account's rows alone. The tables' owner is the operator, who sees all.
CREATE PROCEDURE keep_to_account(
    target regclass, privileges text DEFAULT 'SELECT, INSERT, UPDATE, DELETE', account_column text DEFAULT 'account_id'
) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', target);
    EXECUTE format(
        'CREATE POLICY own_account ON %s TO voice_agent_app USING (%I = current_account())', target, account_column
    );
    EXECUTE format('CREATE POLICY operator ON %s TO CURRENT_USER USING (true)', target);
    EXECUTE format('GRANT %s ON %s TO voice_agent_app', privileges, target);
END $$;

-- Its id is in the dispatch name, so that installations which share a LiveKit never get each other's jobs.
CREATE TABLE installation (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    single boolean PRIMARY KEY DEFAULT true CHECK (single)
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE accounts (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    time_zone text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX accounts_name ON accounts (lower(name));
CALL keep_to_account('accounts', 'SELECT', 'id');

-- Foreign keys ignore row security, so each one below includes the account.
CREATE TABLE agents (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    description text NOT NULL DEFAULT '',
    greeting text NOT NULL DEFAULT '',
    is_default boolean NOT NULL DEFAULT false,
    models jsonb NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id)
);
CREATE UNIQUE INDEX agents_name ON agents (account_id, lower(name));
CREATE UNIQUE INDEX agents_default ON agents (account_id) WHERE is_default;
CALL keep_to_account('agents');

CREATE TABLE secrets (
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    ciphertext bytea NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (account_id, name)
);
CALL keep_to_account('secrets');

CREATE TABLE grants (
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    channel text NOT NULL,
    tool text NOT NULL,
    effect text NOT NULL CHECK (effect IN ('allow', 'deny')),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (agent_id, channel, tool),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('grants');

-- Append-only, and so without speech. It outlives the agents and sessions that it names.
CREATE TABLE audit_log (
    id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    agent_id uuid,
    session_id uuid,
    at timestamptz NOT NULL,
    kind text NOT NULL,
    channel text,
    tool text,
    decision text NOT NULL,
    reason text NOT NULL
);
CREATE INDEX audit_log_recent ON audit_log (account_id, at DESC);
CALL keep_to_account('audit_log', 'SELECT, INSERT');

CREATE TABLE sessions (
    id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    channel text NOT NULL,
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'active', 'ended')),
    room text UNIQUE,
    participant text,
    ticket_hash bytea UNIQUE,
    ticket_expires_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz,
    heartbeat_at timestamptz,
    ended_at timestamptz,
    end_reason text,
    -- Of a conversation brought in from elsewhere: its name there. Nobody vouches for who spoke in it.
    imported_as text,
    speakers text[] NOT NULL DEFAULT '{}',
    UNIQUE (agent_id, imported_as),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE,
    CHECK ((status = 'ended') = (end_reason IS NOT NULL AND ended_at IS NOT NULL))
);
CREATE INDEX sessions_recent ON sessions (account_id, started_at DESC) WHERE started_at IS NOT NULL;
CREATE INDEX sessions_of_agent ON sessions (agent_id, started_at DESC);
CREATE INDEX sessions_open ON sessions (status) WHERE status <> 'ended';
CALL keep_to_account('sessions');

CREATE TABLE policy_snapshots (
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    channel text NOT NULL,
    policy jsonb NOT NULL,
    prompt text NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (session_id, channel),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('policy_snapshots', 'SELECT, INSERT');

CREATE TABLE turns (
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    id text NOT NULL,
    at timestamptz NOT NULL,
    role text NOT NULL CHECK (role IN ('user', 'agent')),
    text text NOT NULL,
    interrupted boolean NOT NULL,
    typed boolean NOT NULL,
    latency_ms jsonb NOT NULL,
    recalled uuid[] NOT NULL,
    -- Of an imported turn.
    speaker text,
    PRIMARY KEY (session_id, id),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('turns');

CREATE TABLE tool_events (
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    id text NOT NULL,
    at timestamptz NOT NULL,
    tool text NOT NULL,
    status text NOT NULL,
    reason text NOT NULL,
    -- Text, since a model's arguments are not always JSON.
    arguments text,
    result text,
    duration_ms integer,
    PRIMARY KEY (session_id, id),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('tool_events');

CREATE TABLE session_errors (
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    id text NOT NULL,
    at timestamptz NOT NULL,
    stage text NOT NULL,
    message text NOT NULL,
    recovered boolean NOT NULL,
    PRIMARY KEY (session_id, id),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('session_errors');

CREATE TABLE session_usage (
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    stage text NOT NULL,
    provider text NOT NULL,
    model text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    characters bigint NOT NULL,
    audio_seconds double precision NOT NULL,
    PRIMARY KEY (session_id, stage, provider, model),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('session_usage');

CREATE TABLE notices (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    session_id uuid,
    kind text NOT NULL,
    -- What the notice is about: posting the same kind and subject again does nothing.
    subject text NOT NULL,
    text text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    read_at timestamptz,
    UNIQUE (account_id, kind, subject),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('notices');
