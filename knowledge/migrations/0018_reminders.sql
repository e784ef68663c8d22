-- At its time a reminder becomes a notice with its brief, and has no run.
ALTER TABLE schedules
    ADD COLUMN reminder boolean NOT NULL DEFAULT false,
    ADD CHECK (NOT reminder OR call IS NULL);
