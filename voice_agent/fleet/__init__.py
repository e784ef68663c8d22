"""Agents declared as files: their roles, capabilities and lifecycle."""
