-- A restore brings back a removed inbox note, and a removed calendar with its bookings.
CREATE OR REPLACE FUNCTION is_undoable(kind text, target text, changed jsonb) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT current_setting('voice_agent.erasing', true) IS DISTINCT FROM 'on' AND CASE
        WHEN kind = 'deleted' AND target IN (
            'agents', 'agent_assets', 'calendars', 'call_lists', 'contacts', 'contact_numbers', 'inbox_notes', 'lines',
            'memories', 'plans', 'prices', 'pronunciations', 'reference_documents', 'schedules', 'sessions', 'skills'
        ) THEN true
        -- The rest only followed such a deletion, and would follow it again if it were repeated.
        WHEN target = 'assigned_numbers' THEN
            changed ->> 'line_id' IS NOT NULL AND NOT EXISTS (SELECT FROM lines WHERE id = (changed ->> 'line_id')::uuid)
        WHEN kind = 'deleted' AND target = 'bookings' THEN
            NOT EXISTS (SELECT FROM calendars WHERE id = (changed ->> 'calendar_id')::uuid)
        WHEN kind = 'grant_removed' THEN NOT EXISTS (SELECT FROM agents WHERE id = (changed ->> 'agent_id')::uuid)
        WHEN kind = 'proposal_turned_down' THEN
            changed ->> 'status' = 'undone' AND pg_trigger_depth() > 1
            AND NOT EXISTS (SELECT FROM memories WHERE id = (changed ->> 'made_id')::uuid)
            AND NOT EXISTS (SELECT FROM skills WHERE id = (changed ->> 'made_id')::uuid)
        ELSE false
    END
$$;

-- Erasing a number cannot find such a booking, so it leaves the marks by which a restore does.
CREATE FUNCTION log_number_erased(marks text[]) RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    SELECT log_person_erased(marks) WHERE EXISTS (
        SELECT FROM erasures WHERE account = key_digest(current_account()::text) AND target = 'bookings' AND detail ? 'undoable'
    )
$$;
REVOKE ALL ON FUNCTION log_number_erased FROM PUBLIC;
GRANT EXECUTE ON FUNCTION log_number_erased TO voice_agent_app;
