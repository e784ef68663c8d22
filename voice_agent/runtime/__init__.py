"""What every process of an installation shares: its settings, its folders and its logs."""
