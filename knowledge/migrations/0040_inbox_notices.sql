-- A notice that says to call back is out of date once someone has dealt with the item, or with the one that it repeats.
-- It runs as the tables' owner, since staff have no access to notices.
CREATE FUNCTION read_inbox_notices() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE notices SET read_at = now()
    WHERE account_id = NEW.account_id AND read_at IS NULL AND CASE NEW.kind
        WHEN 'booking' THEN kind = 'booking' AND starts_with(subject, NEW.booking_id::text)
        ELSE kind IN ('message', 'call_back', 'unresolved_call')
            AND session_id IN (SELECT session_id FROM inbox_items WHERE id = NEW.id OR repeat_of = NEW.id)
    END;
    RETURN NULL;
END $$;
CREATE TRIGGER read_notices AFTER UPDATE OF state ON inbox_items FOR EACH ROW
    WHEN (NEW.state = 'done' AND OLD.state <> 'done' AND NEW.kind <> 'question') EXECUTE FUNCTION read_inbox_notices();
