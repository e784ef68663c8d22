-- The rooms for which a member was given a token. LiveKit cannot take one back, so the room is closed instead.
CREATE TABLE member_rooms (
    account_id uuid NOT NULL DEFAULT current_account(),
    member_id uuid NOT NULL,
    room text NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (member_id, room),
    FOREIGN KEY (account_id, member_id) REFERENCES members (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('member_rooms');

-- Nothing stays open with someone who can no longer see it, also when a restore takes the line from them again.
CREATE FUNCTION free_inbox_items() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE inbox_items AS item SET assigned_to = NULL FROM members
    WHERE members.id = coalesce(to_jsonb(OLD) ->> 'member_id', to_jsonb(OLD) ->> 'id')::uuid AND role = 'staff'
      AND item.account_id = OLD.account_id AND assigned_to = members.id AND state <> 'done'
      AND NOT EXISTS (SELECT FROM member_lines WHERE member_id = members.id AND line_id = item.line_id);
    RETURN NULL;
END $$;
CREATE TRIGGER free_inbox_items AFTER DELETE ON member_lines FOR EACH ROW EXECUTE FUNCTION free_inbox_items();
CREATE TRIGGER free_inbox_items AFTER UPDATE ON members FOR EACH ROW WHEN (OLD.role = 'owner' AND NEW.role = 'staff')
    EXECUTE FUNCTION free_inbox_items();
