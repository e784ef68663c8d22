"""Everything stored: SQL, migrations, the recorder and the job queue."""
