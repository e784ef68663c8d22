"""An installation's data as a whole: backup, restore, export."""
