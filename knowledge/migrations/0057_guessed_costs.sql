-- What the monthly cap counts for the parts that had no price.
ALTER TABLE session_costs ADD COLUMN guessed double precision NOT NULL DEFAULT 0;
