-- What callers left for someone to do. An item holds none of their words, nor their name or number: those are joined from
-- its call or booking, and it is erased with them. Triggers add it, so no code path can forget to. A test has none.
CREATE TABLE inbox_items (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    -- The line is copied, since an item outlives it.
    line_id uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('message', 'missed_call', 'failed_transfer', 'booking', 'question')),
    -- Of a booking, the call that last changed it.
    session_id uuid NOT NULL,
    booking_id uuid UNIQUE CHECK ((booking_id IS NOT NULL) = (kind = 'booking')),
    -- Why the call was missed, or what was done to the booking.
    reason text,
    -- The earlier item that stands for this one in every list. `promote_inbox_repeat` keeps it true.
    repeat_of uuid,
    -- When it last came up.
    at timestamptz NOT NULL,
    state text NOT NULL DEFAULT 'new' CHECK (state IN ('new', 'seen', 'done')),
    urgency text NOT NULL DEFAULT 'normal' CHECK (urgency IN ('normal', 'urgent')),
    listed_first boolean GENERATED ALWAYS AS (urgency = 'urgent' AND state <> 'done') STORED,
    seen_at timestamptz CHECK ((seen_at IS NULL) = (state = 'new')),
    assigned_to uuid,
    -- Null while whoever it is assigned to has not taken it themselves.
    taken_at timestamptz,
    done_at timestamptz CHECK ((done_at IS NOT NULL) = (state = 'done')),
    done_by uuid,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, booking_id) REFERENCES bookings (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, assigned_to) REFERENCES members (account_id, id) ON DELETE SET NULL (assigned_to),
    FOREIGN KEY (account_id, done_by) REFERENCES members (account_id, id) ON DELETE SET NULL (done_by)
);
-- A call is one of these at most, however many messages were left on it.
CREATE UNIQUE INDEX inbox_items_call_back ON inbox_items (session_id)
    WHERE kind IN ('message', 'missed_call', 'failed_transfer');
CREATE UNIQUE INDEX inbox_items_questions ON inbox_items (session_id) WHERE kind = 'question';
CREATE INDEX inbox_items_of_session ON inbox_items (session_id);
CREATE INDEX inbox_items_listed ON inbox_items (account_id, listed_first, at, id) WHERE repeat_of IS NULL;
CREATE INDEX inbox_items_open ON inbox_items (account_id, listed_first, at, id) WHERE repeat_of IS NULL AND state <> 'done';
CREATE INDEX inbox_items_repeats ON inbox_items (repeat_of) WHERE repeat_of IS NOT NULL;
CREATE INDEX inbox_items_changed ON inbox_items (account_id, changed_at);
CALL keep_to_account('inbox_items');

-- An item's notes, and who did what with it. Members are given by name, so that it stays true when they are removed.
CREATE TABLE inbox_notes (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    item_id uuid NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    action text NOT NULL,
    -- Null for what a caller or the product did.
    author text,
    -- A note's words, or the name of whoever it was assigned to.
    text text NOT NULL DEFAULT '',
    -- The call that rang the caller back.
    call_session_id uuid,
    FOREIGN KEY (account_id, item_id) REFERENCES inbox_items (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, call_session_id) REFERENCES sessions (account_id, id) ON DELETE SET NULL (call_session_id)
);
CREATE INDEX inbox_notes_of_call ON inbox_notes (call_session_id) WHERE call_session_id IS NOT NULL;
CREATE INDEX inbox_notes_calls_back ON inbox_notes (account_id, at) WHERE call_session_id IS NOT NULL;
CREATE INDEX inbox_notes_of_item ON inbox_notes (item_id, at);
CALL keep_to_account('inbox_notes');

-- What is stored already. Only the last week's comes up, apart from messages and bookings that nobody has read.
INSERT INTO inbox_items (account_id, line_id, kind, session_id, at, state, seen_at, done_at)
SELECT calls.account_id, line_id, 'message', session_id, left_at,
       CASE WHEN read_at IS NULL THEN 'new' WHEN is_old THEN 'done' ELSE 'seen' END, read_at, CASE WHEN is_old THEN read_at END
FROM (
    SELECT session_id, max(at) AS left_at, CASE WHEN bool_and(read_at IS NOT NULL) THEN max(read_at) END AS read_at,
           max(read_at) < now() - interval '7 days' AS is_old
    FROM call_messages GROUP BY session_id
) AS left_on_call JOIN calls USING (session_id) JOIN sessions ON sessions.id = session_id
WHERE NOT is_test;

-- A message is read when its item is no longer new. Nothing sets `read_at` from here on, and it stays for the messages
-- that have one, since those of one call may have been read at different times. Reopening the item clears it.
CREATE FUNCTION unread_messages() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE call_messages SET read_at = NULL WHERE session_id = NEW.session_id AND read_at IS NOT NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER unread_messages AFTER UPDATE OF state ON inbox_items FOR EACH ROW
    WHEN (NEW.kind = 'message' AND NEW.state = 'new' AND OLD.state <> 'new') EXECUTE FUNCTION unread_messages();

-- Each caller's latest, if its notice is unread.
INSERT INTO inbox_items (account_id, line_id, kind, session_id, at, reason)
SELECT DISTINCT ON (line_id, number) calls.account_id, line_id,
       CASE WHEN transfer THEN 'failed_transfer' ELSE 'missed_call' END, calls.session_id, started_at,
       CASE
           WHEN transfer THEN 'not_put_through'
           WHEN end_reason IN ('refused', 'no_worker') THEN 'turned_away'
           WHEN message_begun THEN 'message_begun'
           ELSE 'cut_short'
       END
FROM notices JOIN calls USING (session_id) JOIN sessions ON sessions.id = calls.session_id,
    starts_with(notices.text, 'A transfer') AS transfer
WHERE kind IN ('unresolved_call', 'call_back') AND read_at IS NULL AND started_at > now() - interval '7 days'
  AND NOT EXISTS (SELECT FROM inbox_items WHERE inbox_items.session_id = calls.session_id)
ORDER BY line_id, number, started_at DESC, transfer DESC;

INSERT INTO inbox_items (account_id, line_id, kind, session_id, booking_id, at, reason)
SELECT bookings.account_id, line_id, 'booking', notices.session_id, bookings.id, notices.created_at,
       CASE WHEN status = 'cancelled' THEN 'cancelled' WHEN revision > 0 THEN 'moved' ELSE 'booked' END
FROM bookings JOIN notices
    ON notices.account_id = bookings.account_id AND kind = 'booking' AND subject = concat(bookings.id, ' ', revision)
WHERE read_at IS NULL AND "end" > now() AND notices.session_id IS NOT NULL;

INSERT INTO inbox_items (account_id, line_id, kind, session_id, at)
SELECT calls.account_id, line_id, 'question', session_id, max(at)
FROM turns JOIN calls USING (session_id) JOIN sessions ON sessions.id = session_id
WHERE unanswered AND NOT settled AND NOT is_test AND at > now() - interval '7 days'
GROUP BY calls.account_id, line_id, session_id;

-- The caller's words before each reply that did not know. A pause may have made two turns of them. It runs as the tables'
-- owner, so that staff get these words of a call on their lines and no others.
CREATE FUNCTION questions_of(wanted uuid) RETURNS text[] LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT AS $$
    SELECT ARRAY(
        SELECT asked.text FROM turns AS reply, LATERAL (
            SELECT max(at) AS at FROM turns WHERE session_id = wanted AND role = 'user' AND at <= reply.at
        ) AS latest, LATERAL (
            SELECT string_agg(text, ' ' ORDER BY at) AS text FROM turns
            WHERE session_id = wanted AND role = 'user' AND at <= latest.at AND at > (
                SELECT coalesce(max(at), '-infinity') FROM turns WHERE session_id = wanted AND role = 'agent' AND at < latest.at
            )
        ) AS asked
        WHERE reply.session_id = wanted AND reply.unanswered AND asked.text IS NOT NULL AND EXISTS (
            SELECT FROM inbox_items WHERE account_id = current_account() AND session_id = wanted AND kind = 'question'
              AND (current_member() IS NULL OR line_id IN (SELECT staff_lines()))
        )
        GROUP BY asked.text ORDER BY min(reply.at)
    )
$$;

-- Whatever changes an item sets its state alone, and the times follow here.
CREATE FUNCTION stamp_inbox_item() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.changed_at := clock_timestamp();
    NEW.seen_at := CASE WHEN NEW.state <> 'new' THEN coalesce(NEW.seen_at, NEW.changed_at) END;
    NEW.done_at := CASE WHEN NEW.state = 'done' THEN coalesce(NEW.done_at, NEW.changed_at) END;
    NEW.done_by := CASE WHEN NEW.state = 'done' THEN NEW.done_by END;
    -- Whoever finished it has not taken on what came afterwards.
    IF OLD.state = 'done' AND NEW.state <> 'done' THEN
        NEW.assigned_to := NULL;
    END IF;
    NEW.taken_at := CASE WHEN NEW.assigned_to IS NOT NULL THEN NEW.taken_at END;
    RETURN NEW;
END $$;
CREATE TRIGGER stamp BEFORE UPDATE ON inbox_items FOR EACH ROW EXECUTE FUNCTION stamp_inbox_item();

CREATE FUNCTION note_inbox_return() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO inbox_notes (account_id, item_id, action) VALUES (NEW.account_id, NEW.id, 'came_up_again');
    RETURN NULL;
END $$;
CREATE TRIGGER note_return AFTER UPDATE ON inbox_items FOR EACH ROW
    WHEN (NEW.at > OLD.at AND NEW.state = 'new' AND OLD.state <> 'new') EXECUTE FUNCTION note_inbox_return();

-- The line of a call that may have items. The lock makes an erasure wait for the item, and so find it.
CREATE FUNCTION inbox_line(wanted uuid) RETURNS SETOF uuid LANGUAGE sql AS $$
    SELECT line_id FROM calls JOIN sessions ON sessions.id = session_id
    WHERE session_id = wanted AND consent_status <> 'erased' AND NOT is_test
    FOR SHARE OF calls
$$;

-- A message from a spool may land after its call was taken for missed.
CREATE FUNCTION message_to_inbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO inbox_items AS item (account_id, line_id, kind, session_id, at)
    SELECT NEW.account_id, line, 'message', NEW.session_id, NEW.at FROM inbox_line(NEW.session_id) AS line
    ON CONFLICT (session_id) WHERE kind IN ('message', 'missed_call', 'failed_transfer')
    DO UPDATE SET kind = 'message', reason = NULL, repeat_of = NULL, at = greatest(item.at, NEW.at), state = 'new';
    RETURN NULL;
END $$;
CREATE TRIGGER inbox AFTER INSERT ON call_messages FOR EACH ROW EXECUTE FUNCTION message_to_inbox();

-- An amended message is stored before the one that it replaces is dropped, so its item stays.
CREATE FUNCTION message_from_inbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM inbox_items WHERE session_id = OLD.session_id AND kind = 'message'
      AND NOT EXISTS (SELECT FROM call_messages WHERE session_id = OLD.session_id);
    RETURN NULL;
END $$;
CREATE TRIGGER leave_inbox AFTER DELETE ON call_messages FOR EACH ROW EXECUTE FUNCTION message_from_inbox();

CREATE FUNCTION booking_to_inbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO inbox_items (account_id, line_id, kind, session_id, booking_id, reason, at)
    SELECT NEW.account_id, line_id, 'booking', NEW.session_id, id, NEW.change, NEW.at
    FROM bookings, inbox_line(NEW.session_id) WHERE id = NEW.booking_id
    ON CONFLICT (booking_id) DO UPDATE SET session_id = NEW.session_id, reason = NEW.change, at = NEW.at, state = 'new';
    RETURN NULL;
END $$;
CREATE TRIGGER inbox AFTER INSERT ON booking_changes FOR EACH ROW EXECUTE FUNCTION booking_to_inbox();

CREATE FUNCTION question_to_inbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO inbox_items AS item (account_id, line_id, kind, session_id, at)
    SELECT NEW.account_id, line, 'question', NEW.session_id, NEW.at FROM inbox_line(NEW.session_id) AS line
    ON CONFLICT (session_id) WHERE kind = 'question'
    DO UPDATE SET repeat_of = NULL, at = greatest(item.at, NEW.at), state = 'new';
    RETURN NULL;
END $$;
CREATE TRIGGER inbox AFTER INSERT ON turns FOR EACH ROW WHEN (NEW.unanswered) EXECUTE FUNCTION question_to_inbox();

CREATE FUNCTION question_from_inbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM inbox_items WHERE session_id = OLD.session_id AND kind = 'question'
      AND NOT EXISTS (SELECT FROM turns WHERE session_id = OLD.session_id AND unanswered);
    RETURN NULL;
END $$;
CREATE TRIGGER leave_inbox AFTER DELETE ON turns FOR EACH ROW WHEN (OLD.unanswered) EXECUTE FUNCTION question_from_inbox();

CREATE FUNCTION erase_inbox_items() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM inbox_items WHERE session_id = NEW.session_id;
    RETURN NULL;
END $$;
CREATE TRIGGER erase_inbox_items AFTER UPDATE OF consent_status ON calls FOR EACH ROW
    WHEN (NEW.consent_status = 'erased') EXECUTE FUNCTION erase_inbox_items();

-- When an item is erased or becomes a message, the first of its repeats stands for the others. Those whose own calls are
-- being deleted in the same statement are left alone.
CREATE FUNCTION promote_inbox_repeat() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH rest AS (
        SELECT id, first_value(id) OVER (ORDER BY at, id) AS heir, max(at) OVER () AS latest FROM inbox_items
        WHERE repeat_of = OLD.id AND EXISTS (SELECT FROM sessions WHERE sessions.id = session_id)
    )
    UPDATE inbox_items AS item
    SET repeat_of = nullif(heir, item.id), at = CASE item.id WHEN heir THEN latest ELSE at END, state = OLD.state
    FROM rest WHERE rest.id = item.id;
    RETURN NULL;
END $$;
CREATE TRIGGER promote_on_delete AFTER DELETE ON inbox_items FOR EACH ROW EXECUTE FUNCTION promote_inbox_repeat();
CREATE TRIGGER promote_on_change AFTER UPDATE ON inbox_items FOR EACH ROW WHEN (NEW.kind <> OLD.kind)
    EXECUTE FUNCTION promote_inbox_repeat();

-- Staff see a call only for its item's sake, and never its transcript, summary or brief.
CALL open_to_staff(
    'inbox_items', privileges => 'SELECT, UPDATE (state, urgency, assigned_to, taken_at, done_by, changed_at)'
);
CALL open_to_staff('inbox_notes', 'EXISTS (SELECT FROM inbox_items WHERE inbox_items.id = item_id)', 'SELECT, INSERT');
CALL open_to_staff(
    'calls',
    'EXISTS (SELECT FROM inbox_items WHERE inbox_items.session_id = calls.session_id)
     OR EXISTS (SELECT FROM inbox_notes WHERE call_session_id = calls.session_id)',
    'SELECT (session_id, account_id, line_id, line_number, number, contact_id, answered_at, problem)'
);
CALL open_to_staff(
    'sessions', 'EXISTS (SELECT FROM calls WHERE session_id = sessions.id)',
    'SELECT (id, account_id, agent_id, ended_at, end_reason)'
);
CALL open_to_staff('call_messages', 'EXISTS (SELECT FROM calls WHERE calls.session_id = call_messages.session_id)');
CALL open_to_staff('call_intake', 'EXISTS (SELECT FROM calls WHERE calls.session_id = call_intake.session_id)');
CALL open_to_staff(
    'contact_numbers', 'EXISTS (SELECT FROM calls WHERE calls.number = contact_numbers.number)',
    'SELECT (account_id, number, contact_id)'
);
CALL open_to_staff(
    'contacts', 'EXISTS (SELECT FROM contact_numbers WHERE contact_id = contacts.id)', 'SELECT (id, account_id, name)'
);
GRANT EXECUTE ON FUNCTION intake_of, questions_of TO voice_agent_staff;
