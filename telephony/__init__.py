"""The telephone: numbers, contacts, trunks, dialling and the leg of a call."""
