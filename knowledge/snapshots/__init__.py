"""The whole database at one moment: reading it out, and putting it back."""
