"""Pure decisions that return their reasons. Nothing here does I/O or reads a clock."""
