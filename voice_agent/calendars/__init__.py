"""Opening hours with their holidays, and appointments in a built-in or a CalDAV calendar."""
