-- A message that the caller never confirmed is speech like any other: it needs the call's consent, and goes with it.
ALTER TABLE call_messages ADD COLUMN confirmed boolean NOT NULL DEFAULT true;

CREATE TRIGGER consent BEFORE INSERT OR UPDATE OF text, confirmed ON call_messages
    FOR EACH ROW WHEN (NOT NEW.confirmed) EXECUTE FUNCTION refuse_speech_without_consent('at');

CREATE FUNCTION messages_follow_consent() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM call_messages WHERE session_id = NEW.session_id AND NOT confirmed;
    RETURN NULL;
END $$;
CREATE TRIGGER messages_follow_consent AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status <> 'granted')
    EXECUTE FUNCTION messages_follow_consent();

DROP TRIGGER tell_roles ON call_messages;
CREATE TRIGGER tell_roles AFTER INSERT ON call_messages
    FOR EACH ROW WHEN (NEW.confirmed) EXECUTE FUNCTION tell_roles('message_taken');
