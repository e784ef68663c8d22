"""Booking, moving and cancelling on a call. The model only starts it: code asks, offers, reads back and books.

`tools` is what the gate runs, `script` leads the talk, and `ownership` finds the booking that a caller may change.
`draft` and `offers` decide, with no I/O, what a turn changes and which times are offered.
"""
