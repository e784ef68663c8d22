-- name: exists
SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = 'voice_agent_migrations' AND schemaname = current_schema())

-- name: create
CREATE TABLE IF NOT EXISTS voice_agent_migrations (
    version integer PRIMARY KEY,
    name text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
)

-- name: version
SELECT coalesce(max(version), 0) FROM voice_agent_migrations

-- name: record
INSERT INTO voice_agent_migrations (version, name) VALUES ($1, $2)

-- name: functions
SELECT proname FROM pg_proc WHERE pronamespace = to_regnamespace(quote_ident(current_schema())) AND proname ~ $1

-- name: installation
SELECT id FROM installation

-- name: describe
SELECT format(
    'Postgres %s, pgvector %s, schema %s',
    split_part(current_setting('server_version'), ' ', 1),
    (SELECT extversion FROM pg_extension WHERE extname = 'vector'),
    (SELECT max(version) FROM voice_agent_migrations)
)
