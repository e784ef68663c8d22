CREATE TABLE pronunciations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    written text NOT NULL,
    spoken text NOT NULL
);
CREATE UNIQUE INDEX pronunciations_written ON pronunciations (account_id, lower(written));
CALL keep_to_account('pronunciations');
CALL log_deletions('pronunciations');
