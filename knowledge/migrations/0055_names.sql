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
