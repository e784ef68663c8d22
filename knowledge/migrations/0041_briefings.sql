-- The destination that gets the result of each of its runs.
ALTER TABLE schedules
    ADD COLUMN destination_id uuid,
    ADD FOREIGN KEY (account_id, destination_id) REFERENCES destinations (account_id, id)
        ON DELETE SET NULL (destination_id);

ALTER TABLE runs
    -- From then on it can only read, and report to the owner.
    ADD COLUMN read_callers boolean NOT NULL DEFAULT false;

-- A briefing holds messages. Where the owner has denied those, or made them wait for a yes, that holds for it too.
INSERT INTO grants (account_id, agent_id, channel, tool, effect, approval)
SELECT account_id, agent_id, channel, 'get_briefing', effect, approval FROM grants
WHERE tool = 'read_messages' AND (effect = 'deny' OR approval);
