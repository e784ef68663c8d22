CREATE TABLE assigned_numbers (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    number text NOT NULL UNIQUE,
    -- Set if the number was assigned by adding this line, and so is free again without it.
    line_id uuid,
    FOREIGN KEY (account_id, line_id) REFERENCES lines (account_id, id) ON DELETE CASCADE
);
INSERT INTO assigned_numbers (account_id, number, line_id) SELECT account_id, number, id FROM lines;
CALL keep_to_account('assigned_numbers');
CALL log_deletions('assigned_numbers');

-- Only the bridge finds a line by its number. Elsewhere one account's line must not keep another's from being added.
ALTER TABLE lines DROP CONSTRAINT lines_number_key, ADD UNIQUE (account_id, number);
CREATE UNIQUE INDEX lines_trunk_number ON lines (number) WHERE options -> 'trunk' <> 'null';
