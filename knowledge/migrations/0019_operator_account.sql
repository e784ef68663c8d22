-- The operator's own account: the first of an installation. The app role can only read accounts, so none can make
-- itself so. When it is deleted there is none, until the operator names another.
ALTER TABLE accounts ADD COLUMN is_operator boolean NOT NULL DEFAULT false;
CREATE UNIQUE INDEX accounts_operator ON accounts (is_operator) WHERE is_operator;
UPDATE accounts SET is_operator = true WHERE id = (SELECT id FROM accounts ORDER BY created_at LIMIT 1);

CREATE FUNCTION mark_first_account() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('voice-agent first account'));
    NEW.is_operator := NOT EXISTS (SELECT FROM accounts);
    RETURN NEW;
END $$;
CREATE TRIGGER mark_first_account BEFORE INSERT ON accounts FOR EACH ROW EXECUTE FUNCTION mark_first_account();
