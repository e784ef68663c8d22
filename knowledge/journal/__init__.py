"""The record of a session: written as it happens, in order, once, and off the turn path."""
