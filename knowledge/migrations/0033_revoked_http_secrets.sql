-- An HTTP service's secret is encrypted together with its tools, so a trigger cannot see which of them has changed.
ALTER TABLE mcp_servers ADD COLUMN secrets_revoked integer NOT NULL DEFAULT 0;
CREATE TRIGGER log_http_secret_revoked AFTER UPDATE ON mcp_servers FOR EACH ROW
    WHEN (NEW.secrets_revoked > OLD.secrets_revoked) EXECUTE FUNCTION log_erasure('http_secret_revoked', 'id');
