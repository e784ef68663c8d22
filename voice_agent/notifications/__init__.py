"""Telling the owner, and confirming to a caller, through Apprise.

`sending` works off a delivery: `texts` reads its words, `plugins` turns a destination's form into what Apprise sends
with, and `transport` runs that under the limits in `connections`.
"""
