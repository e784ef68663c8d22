-- Who talks on a call out in the agent's place, and the one participant that their room admits. The member is no foreign
-- key: the call's job ends the call when it finds them gone.
ALTER TABLE calls ADD COLUMN speaker_identity text, ADD COLUMN speaker_member_id uuid;
