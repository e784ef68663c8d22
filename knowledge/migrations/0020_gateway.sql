-- Which gateway has a line with a registration or a carrier, and what it last said of it.
CREATE TABLE line_states (
    line_id uuid PRIMARY KEY,
    account_id uuid NOT NULL,
    gateway uuid NOT NULL,
    held_until timestamptz NOT NULL,
    -- A digest of the line as the gateway had read it. What it says holds for no other.
    version bytea,
    ready boolean NOT NULL DEFAULT false,
    trouble jsonb,
    -- These two outlast a gateway's restart, so that one spell of trouble makes one notice.
    troubled_since timestamptz,
    audio_troubled_since timestamptz,
    audio_trouble jsonb,
    FOREIGN KEY (account_id, line_id) REFERENCES lines (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('line_states');

-- A worker's request to ring someone into a room. It is deleted before the telephone rings.
CREATE TABLE dials (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    line_id uuid NOT NULL,
    room text NOT NULL,
    participant text NOT NULL,
    target text NOT NULL,
    ring_seconds float NOT NULL,
    call_seconds float NOT NULL,
    -- It was asked for on a local line, so no gateway takes it, whatever the line has become.
    simulated boolean NOT NULL,
    taken boolean NOT NULL DEFAULT false,
    expires_at timestamptz NOT NULL,
    FOREIGN KEY (account_id, line_id) REFERENCES lines (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('dials');
