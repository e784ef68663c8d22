"""Running a home under systemd."""
