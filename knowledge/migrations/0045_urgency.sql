-- What the runner has still to do about an item's urgency. A trigger keeps it, so every way of taking an item stops the
-- repeats, and erasing the item leaves nothing of them.
ALTER TABLE inbox_items
    -- Whether the line's rules have seen it as it is now. They leave alone what is stored already.
    ADD COLUMN judged boolean NOT NULL DEFAULT true,
    -- The kind of rule that made it urgent. Null if a person did.
    ADD COLUMN urgent_by text,
    -- Set while it is urgent, open and not taken.
    ADD COLUMN waiting_since timestamptz,
    -- When it is next sent. A restore clears this alone.
    ADD COLUMN alert_at timestamptz,
    ADD COLUMN alerts integer NOT NULL DEFAULT 0;
ALTER TABLE inbox_items ALTER COLUMN judged SET DEFAULT false;
CREATE INDEX inbox_items_to_judge ON inbox_items (account_id) WHERE NOT judged;
CREATE INDEX inbox_items_waiting ON inbox_items (account_id) WHERE waiting_since IS NOT NULL;

CREATE FUNCTION track_urgency() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.judged := NEW.judged AND (NEW.at, NEW.kind) = (OLD.at, OLD.kind);
    NEW.urgent_by := CASE WHEN NEW.urgency = 'urgent' THEN NEW.urgent_by END;
    IF NEW.urgency <> 'urgent' OR NEW.state = 'done' OR NEW.taken_at IS NOT NULL OR NEW.repeat_of IS NOT NULL THEN
        NEW.waiting_since := NULL;
        NEW.alert_at := NULL;
    ELSIF NEW.waiting_since IS NULL THEN
        NEW.waiting_since := now();
        NEW.alert_at := now();
        NEW.alerts := 0;
    END IF;
    RETURN NEW;
END $$;
-- Triggers run in the order of their names, and `stamp` settles `taken_at`.
CREATE TRIGGER track_urgency BEFORE UPDATE ON inbox_items FOR EACH ROW EXECUTE FUNCTION track_urgency();

-- A message is stored first, and its line's fields are asked for afterwards.
CREATE FUNCTION judge_again() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE inbox_items SET judged = false WHERE session_id = NEW.session_id AND judged;
    RETURN NULL;
END $$;
CREATE TRIGGER judge_again AFTER INSERT OR UPDATE ON call_intake FOR EACH ROW EXECUTE FUNCTION judge_again();

-- Two new tools are on by default. Whoever was denied the inbox or the telephone does not get it back through them.
INSERT INTO grants (account_id, agent_id, channel, tool, effect)
SELECT DISTINCT account_id, agent_id, channel, added, effect
FROM grants JOIN (
    VALUES ('read_messages', 'update_inbox'), ('read_messages', 'call_back'), ('place_call', 'call_back')
) AS follows (tool, added) USING (tool)
WHERE effect = 'deny';
