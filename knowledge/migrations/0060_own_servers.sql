-- The operator's own account named a server on the operator's machine or its home network.
ALTER TABLE calendar_connections ADD COLUMN own_network boolean NOT NULL DEFAULT false;
ALTER TABLE reference_documents ADD COLUMN own_network boolean NOT NULL DEFAULT false;
ALTER TABLE destinations DROP CONSTRAINT destinations_reach_check,
    ADD CONSTRAINT destinations_reach_check CHECK (reach IN ('anywhere', 'own_network', 'home_network', 'public'));
