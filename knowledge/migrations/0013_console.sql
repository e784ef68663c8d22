-- What admits someone to the API. To revoke one is to delete it, which a restore then repeats.
CREATE TABLE credentials (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    kind text NOT NULL CHECK (kind IN ('token', 'link', 'browser')),
    name text NOT NULL,
    hash bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz,
    used_at timestamptz
);
CALL keep_to_account('credentials');
CALL log_deletions('credentials', 'OLD.expires_at IS NULL OR OLD.expires_at > now()');

-- For the console's live updates.
CREATE INDEX run_events_recent ON run_events (account_id, id);
CREATE INDEX notices_unread ON notices (account_id) WHERE read_at IS NULL;

-- For its lists.
CREATE INDEX sessions_chats ON sessions (agent_id, ended_at DESC, id DESC) WHERE is_chat;
CREATE INDEX memories_in_order ON memories (account_id, created_at, id);
CREATE INDEX sessions_of_channel ON sessions (account_id, channel, started_at DESC);
CREATE INDEX contacts_by_name ON contacts (account_id, lower(name), id);
