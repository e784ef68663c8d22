-- A PIN that is hashed again with its account's salt has not been changed, so a restore must not take it away.
CREATE OR REPLACE TRIGGER log_pin_revoked AFTER UPDATE ON contacts FOR EACH ROW
    WHEN (
        OLD.pin_hash IS NOT NULL AND NEW.pin_hash IS DISTINCT FROM OLD.pin_hash
        AND current_setting('voice_agent.same_pin', true) IS DISTINCT FROM OLD.id::text
    )
    EXECUTE FUNCTION log_erasure('pin_revoked', 'id');
