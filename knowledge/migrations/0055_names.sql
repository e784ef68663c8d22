-- Names that the owner gives. An empty one is none.
ALTER TABLE call_lists ADD COLUMN name text NOT NULL DEFAULT '';
-- Of a chat.
ALTER TABLE sessions ADD COLUMN name text NOT NULL DEFAULT '';
-- For staff, who cannot read a line's options.
ALTER TABLE lines ADD COLUMN name text NOT NULL GENERATED ALWAYS AS (coalesce(options ->> 'name', '')) STORED;
GRANT SELECT (name) ON lines TO voice_agent_staff;

-- The member who wrote a note, and may remove it. It is no foreign key, since a note outlives its author.
ALTER TABLE inbox_notes ADD COLUMN author_id uuid;
-- Not one that goes with its item.
CALL log_deletions('inbox_notes', 'OLD.action = ''note'' AND pg_trigger_depth() = 0');

CREATE OR REPLACE FUNCTION is_undoable(kind text, target text, changed jsonb) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT current_setting('voice_agent.erasing', true) IS DISTINCT FROM 'on' AND CASE
        WHEN kind = 'deleted' AND target IN (
            'agents', 'agent_assets', 'calendars', 'call_lists', 'contacts', 'contact_numbers', 'inbox_notes', 'lines',
            'memories', 'plans', 'prices', 'pronunciations', 'reference_documents', 'schedules', 'sessions', 'skills'
        ) THEN true
        -- The rest only followed such a deletion, and would follow it again if it were repeated.
        WHEN target = 'assigned_numbers' THEN
            changed ->> 'line_id' IS NOT NULL AND NOT EXISTS (SELECT FROM lines WHERE id = (changed ->> 'line_id')::uuid)
        WHEN kind = 'grant_removed' THEN NOT EXISTS (SELECT FROM agents WHERE id = (changed ->> 'agent_id')::uuid)
        WHEN kind = 'proposal_turned_down' THEN
            changed ->> 'status' = 'undone' AND pg_trigger_depth() > 1
            AND NOT EXISTS (SELECT FROM memories WHERE id = (changed ->> 'made_id')::uuid)
            AND NOT EXISTS (SELECT FROM skills WHERE id = (changed ->> 'made_id')::uuid)
        ELSE false
    END
$$;
