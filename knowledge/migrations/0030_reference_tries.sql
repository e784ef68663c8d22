-- Wrong tries at a booking's reference, which are limited across calls.
ALTER TABLE calls ADD COLUMN reference_tries integer NOT NULL DEFAULT 0, ADD COLUMN reference_tried_at timestamptz;
CREATE INDEX calls_with_reference_tries ON calls (account_id, reference_tried_at) WHERE reference_tried_at IS NOT NULL;
