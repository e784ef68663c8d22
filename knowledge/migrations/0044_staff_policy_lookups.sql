-- With OFFSET 0, each of these is one look into an index. Without it, Postgres reads the year's items to show staff a page.
ALTER POLICY staff ON inbox_notes USING (
    account_id = current_account() AND EXISTS (SELECT FROM inbox_items WHERE inbox_items.id = item_id OFFSET 0)
);
-- A booking's item names the call that last changed it, which may have come in on another line of its calendar.
ALTER POLICY staff ON calls USING (
    account_id = current_account() AND line_id IN (SELECT staff_lines()) AND (
        EXISTS (SELECT FROM inbox_items WHERE inbox_items.session_id = calls.session_id OFFSET 0)
        OR EXISTS (SELECT FROM inbox_notes WHERE call_session_id = calls.session_id OFFSET 0)
    )
);
ALTER POLICY staff ON sessions USING (
    account_id = current_account() AND EXISTS (SELECT FROM calls WHERE session_id = sessions.id OFFSET 0)
);
ALTER POLICY staff ON call_messages USING (
    account_id = current_account() AND EXISTS (SELECT FROM calls WHERE calls.session_id = call_messages.session_id OFFSET 0)
);
ALTER POLICY staff ON call_intake USING (
    account_id = current_account() AND EXISTS (SELECT FROM calls WHERE calls.session_id = call_intake.session_id OFFSET 0)
);
ALTER POLICY staff ON contact_numbers USING (
    account_id = current_account() AND EXISTS (SELECT FROM calls WHERE calls.number = contact_numbers.number OFFSET 0)
);
ALTER POLICY staff ON contacts USING (
    account_id = current_account() AND EXISTS (SELECT FROM contact_numbers WHERE contact_id = contacts.id OFFSET 0)
);
