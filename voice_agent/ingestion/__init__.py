"""Turns files and web pages into passages.

A reader for each format yields the blocks of `blocks.py`, and `chunking.py` makes passages of them. Readers run only in
the process that `reader_process.py` starts. To add a format, write its reader and name it in `formats.py`.
"""
