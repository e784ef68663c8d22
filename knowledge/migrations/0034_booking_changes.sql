-- What a call did to a booking, which another call may have made. The caller confirmed it, so it needs no consent.
CREATE TABLE booking_changes (
    account_id uuid NOT NULL DEFAULT current_account(),
    booking_id uuid NOT NULL,
    revision integer NOT NULL,
    session_id uuid NOT NULL,
    change text NOT NULL CHECK (change IN ('booked', 'moved', 'cancelled')),
    start timestamptz NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (booking_id, revision),
    FOREIGN KEY (account_id, booking_id) REFERENCES bookings (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CREATE INDEX booking_changes_of_session ON booking_changes (session_id);
CALL keep_to_account('booking_changes');

CREATE FUNCTION erase_booking_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM booking_changes WHERE session_id = NEW.session_id;
    RETURN NULL;
END $$;
CREATE TRIGGER erase_booking_changes AFTER UPDATE OF consent_status ON calls FOR EACH ROW
    WHEN (NEW.consent_status = 'erased') EXECUTE FUNCTION erase_booking_changes();
