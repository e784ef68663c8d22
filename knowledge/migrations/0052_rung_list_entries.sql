-- The log outlives the database, so a restore learns from it whom a list has rung since the backup.
CREATE TRIGGER log_list_entry_rung AFTER UPDATE ON call_list_entries FOR EACH ROW
    WHEN (NEW.state = 'ringing' AND OLD.state <> 'ringing') EXECUTE FUNCTION log_erasure('list_entry_rung', 'id');
