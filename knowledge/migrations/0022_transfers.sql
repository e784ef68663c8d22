-- Whoever is added to a call: a person who is rung for a warm transfer, or an owner who listens in. Each has a room of
-- their own. It holds outcomes alone, so it needs no consent. Who is calling and why never passes through here.
CREATE TABLE call_transfers (
    id uuid PRIMARY KEY,
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    way text NOT NULL CHECK (way IN ('phone', 'simulated', 'console', 'listener')),
    list_name text,
    target text NOT NULL,
    room text NOT NULL UNIQUE,
    -- Those whom the room admits. Each tab of the console that rings is one.
    participants text[] NOT NULL,
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Whether an open console has learnt of it.
    seen boolean NOT NULL DEFAULT false,
    connected_at timestamptz,
    ended_at timestamptz,
    outcome text,
    -- In the product's own words.
    problem text,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CREATE INDEX call_transfers_of_session ON call_transfers (session_id);
CREATE INDEX call_transfers_recent ON call_transfers (account_id, started_at);
CALL keep_to_account('call_transfers');

-- As JSON, for a call's record. One that its job never closed ended with the session.
CREATE FUNCTION transfers_of(wanted uuid) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_agg(jsonb_build_object(
        'id', t.id, 'way', way, 'list_name', list_name, 'target', target, 'contact', contacts.name,
        'started_at', t.started_at, 'connected_at', connected_at, 'ended_at', coalesce(t.ended_at, sessions.ended_at),
        'outcome', coalesce(outcome, CASE WHEN sessions.status = 'ended' THEN 'failed' END), 'problem', problem
    ) ORDER BY t.started_at), '[]')
    FROM call_transfers AS t JOIN sessions ON sessions.id = t.session_id
        LEFT JOIN contact_numbers AS n ON n.account_id = t.account_id AND n.number = target
        LEFT JOIN contacts ON contacts.id = n.contact_id
    WHERE t.account_id = current_account() AND t.session_id = wanted
$$;
