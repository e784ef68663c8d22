-- No form shows a secret, so these are how one notices that it was replaced after the form was opened.
ALTER TABLE contacts ADD COLUMN pin_version integer NOT NULL DEFAULT 0;
ALTER TABLE mcp_servers ADD COLUMN secret_version integer NOT NULL DEFAULT 0;
