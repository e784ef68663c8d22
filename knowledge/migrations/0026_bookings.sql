-- Lines that name the same calendar share its time. Whoever takes a slot first locks this row.
CREATE TABLE calendars (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    name text NOT NULL,
    UNIQUE (account_id, name),
    UNIQUE (account_id, id)
);
CALL keep_to_account('calendars');
CALL log_deletions('calendars');

-- The CalDAV collection behind a calendar. This and a feed are replaced by a new row, so that a restore revokes the old.
CREATE TABLE calendar_connections (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    calendar_id uuid NOT NULL UNIQUE,
    url text NOT NULL,
    username text NOT NULL,
    -- Encrypted.
    password bytea NOT NULL,
    public_only boolean NOT NULL,
    checked_at timestamptz,
    -- In the product's own words.
    problem text,
    UNIQUE (account_id, url),
    FOREIGN KEY (account_id, calendar_id) REFERENCES calendars (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('calendar_connections');
CALL log_deletions('calendar_connections');

CREATE TABLE calendar_feeds (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    calendar_id uuid NOT NULL UNIQUE,
    -- Of the secret in its address.
    digest text NOT NULL UNIQUE,
    FOREIGN KEY (account_id, calendar_id) REFERENCES calendars (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('calendar_feeds');
CALL log_deletions('calendar_feeds');

-- Read back to the caller and confirmed by them, and so kept whatever the call's consent.
CREATE TABLE bookings (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    calendar_id uuid NOT NULL,
    -- The line is copied, since a booking outlives it.
    line_id uuid NOT NULL,
    line_number text NOT NULL,
    time_zone text NOT NULL,
    retention_days integer,
    -- The call that made it. Null for the owner's own, and once the call's agent is deleted.
    session_id uuid,
    is_test boolean NOT NULL,
    reference text NOT NULL,
    -- It is pending until the CalDAV server has it.
    status text NOT NULL CHECK (status IN ('pending', 'confirmed', 'cancelled')),
    service text NOT NULL,
    start timestamptz NOT NULL,
    "end" timestamptz NOT NULL CHECK ("end" >= start),
    buffer_before integer NOT NULL,
    buffer_after integer NOT NULL,
    name text NOT NULL,
    number text,
    fields jsonb NOT NULL DEFAULT '{}',
    event_url text,
    -- Where it is being moved to. Both times are taken until the CalDAV server has the new one.
    moving_to timestamptz,
    -- When a write to the CalDAV server that was never confirmed is undone.
    held_until timestamptz,
    revision integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, calendar_id) REFERENCES calendars (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE SET NULL (session_id)
);
CREATE INDEX bookings_in_time ON bookings (calendar_id, "end");
CREATE INDEX bookings_by_reference ON bookings (account_id, reference);
CREATE INDEX bookings_by_number ON bookings (account_id, number);
CREATE INDEX bookings_of_session ON bookings (session_id);
CREATE INDEX bookings_held ON bookings (held_until) WHERE held_until IS NOT NULL;
CALL keep_to_account('bookings');
CALL log_deletions('bookings', 'NOT OLD.is_test');

-- Events that are still to be deleted from a CalDAV server. Their addresses say nothing of the caller.
CREATE TABLE calendar_removals (
    account_id uuid NOT NULL DEFAULT current_account(),
    calendar_id uuid NOT NULL,
    event_url text NOT NULL,
    PRIMARY KEY (calendar_id, event_url),
    FOREIGN KEY (account_id, calendar_id) REFERENCES calendars (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('calendar_removals');

-- However a booking is erased, its event follows, unless the whole calendar or account is going.
CREATE FUNCTION remove_booked_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO calendar_removals (account_id, calendar_id, event_url)
    SELECT account_id, calendars.id, OLD.event_url FROM calendars JOIN accounts ON accounts.id = account_id
    WHERE calendars.id = OLD.calendar_id
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER remove_event AFTER DELETE ON bookings FOR EACH ROW WHEN (OLD.event_url IS NOT NULL)
    EXECUTE FUNCTION remove_booked_event();
