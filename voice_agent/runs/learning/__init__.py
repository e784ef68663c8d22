"""The runs in which an agent learns."""
