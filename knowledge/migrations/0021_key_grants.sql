-- Which other accounts may use the operator's provider keys, and how much in a day. Only the operator writes here.
CREATE TABLE key_grants (
    account_id uuid PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    daily_tokens bigint NOT NULL CHECK (daily_tokens >= 0),
    daily_speech_minutes integer NOT NULL CHECK (daily_speech_minutes >= 0),
    -- The upgrade made it, and the operator has not looked at it yet.
    from_upgrade boolean NOT NULL DEFAULT false
);
CALL keep_to_account('key_grants', 'SELECT');
CALL log_deletions('key_grants');
CREATE TRIGGER log_cap_lowered AFTER UPDATE ON key_grants FOR EACH ROW
    WHEN (NEW.daily_tokens < OLD.daily_tokens OR NEW.daily_speech_minutes < OLD.daily_speech_minutes)
    EXECUTE FUNCTION log_erasure('cap_lowered', 'account_id', 'daily_tokens daily_speech_minutes');

-- Apart from sessions, and by the day in UTC: an account can delete its sessions and change its time zone.
CREATE TABLE key_usage (
    account_id uuid NOT NULL REFERENCES accounts ON DELETE CASCADE,
    day date NOT NULL,
    tokens bigint NOT NULL,
    speech_seconds double precision NOT NULL,
    PRIMARY KEY (account_id, day)
);
CALL keep_to_account('key_usage', 'SELECT');

-- Not through log_erasure, and not with the target `accounts`: either would mean that the account was deleted.
CREATE FUNCTION log_operator_replaced() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO erasures (account, kind, target, key)
    VALUES (key_digest(NEW.id::text), 'operator_replaced', 'key_grants', key_digest(NEW.id::text));
    RETURN NULL;
END $$;
CREATE TRIGGER log_operator_replaced AFTER UPDATE ON accounts FOR EACH ROW
    WHEN (OLD.is_operator AND NOT NEW.is_operator) EXECUTE FUNCTION log_operator_replaced();

-- The accounts that exist go on working, with as much as the default daily limits let them use until now:
-- 5 million tokens, and 600 call minutes both heard and spoken.
INSERT INTO key_grants SELECT id, 5000000, 1200, true FROM accounts WHERE NOT is_operator;
INSERT INTO notices (account_id, kind, subject, text)
SELECT id, 'operator_keys', 'upgrade',
       CASE WHEN is_operator
           THEN 'Other accounts now need a grant to use your provider keys. Those that existed were given one. '
               || '`voice-agent key usage` shows them, and `voice-agent key revoke` takes one back.'
           ELSE 'Your use of the operator''s provider keys is now capped at 5,000,000 tokens and 1,200 minutes of '
               || 'speech a day. Keys of your own do not count.'
       END
FROM accounts WHERE EXISTS (SELECT FROM key_grants);
