-- Where an account's owner is told of messages, bookings and the like.
CREATE TABLE destinations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    service text NOT NULL,
    -- Enough of the address to recognise it by.
    shown text NOT NULL,
    -- The form that it was added with, encrypted.
    address bytea NOT NULL,
    reach text NOT NULL CHECK (reach IN ('anywhere', 'home_network', 'public')),
    events text[] NOT NULL,
    -- None for all.
    lines uuid[] NOT NULL,
    digest_at time,
    digested_at timestamptz NOT NULL DEFAULT now(),
    -- What follows from a call that began before a restore may have been sent already.
    restored_at timestamptz NOT NULL DEFAULT '-infinity',
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id),
    UNIQUE (account_id, name)
);
CALL keep_to_account('destinations');
CALL log_deletions('destinations');

-- One event for one destination, or for the caller. It holds ids and outcomes: the words are read when it is sent.
CREATE TABLE deliveries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    -- Null for an SMS to the caller.
    destination_id uuid,
    event text NOT NULL,
    -- The id of the message, booking or notice.
    subject text NOT NULL,
    -- Tells apart events of one kind about one subject, such as two moves of a booking.
    occasion text NOT NULL DEFAULT '',
    session_id uuid,
    -- Of an SMS to the caller.
    language text,
    status text NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'sending', 'sent', 'failed', 'dropped')),
    attempts integer NOT NULL DEFAULT 0,
    -- In the product's own words.
    problem text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The next attempt; while it is being sent, when that attempt counts as lost.
    due_at timestamptz NOT NULL DEFAULT now(),
    attempted_at timestamptz,
    UNIQUE (destination_id, event, subject, occasion),
    FOREIGN KEY (account_id, destination_id) REFERENCES destinations (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CREATE INDEX deliveries_recent ON deliveries (account_id, created_at);
CREATE INDEX deliveries_attempted ON deliveries (destination_id, attempted_at);
CREATE INDEX deliveries_of_session ON deliveries (session_id);
CALL keep_to_account('deliveries');

-- These are parts of the input and output tokens, and have prices of their own.
ALTER TABLE session_usage
    ADD COLUMN cache_read_tokens bigint NOT NULL DEFAULT 0,
    ADD COLUMN cache_write_tokens bigint NOT NULL DEFAULT 0,
    ADD COLUMN input_audio_tokens bigint NOT NULL DEFAULT 0,
    ADD COLUMN output_audio_tokens bigint NOT NULL DEFAULT 0;

-- The owner's own prices, in US dollars.
CREATE TABLE prices (
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    rates jsonb NOT NULL,
    PRIMARY KEY (account_id, name)
);
CALL keep_to_account('prices');
CALL log_deletions('prices');

CREATE TABLE cost_caps (
    account_id uuid PRIMARY KEY DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    monthly double precision CHECK (monthly > 0)
);
CALL keep_to_account('cost_caps');

-- It outlives its session, or deleting a conversation would take money off the month's total.
CREATE TABLE session_costs (
    session_id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    at timestamptz NOT NULL DEFAULT now(),
    -- Null until it is first priced.
    parts jsonb,
    -- The sum of the parts whose price is known.
    known double precision NOT NULL DEFAULT 0,
    -- The session has used more since it was priced.
    stale boolean NOT NULL DEFAULT true
);
CREATE INDEX session_costs_by_time ON session_costs (account_id, at) INCLUDE (known);
CREATE INDEX session_costs_stale ON session_costs (at) WHERE stale;
CALL keep_to_account('session_costs');
