"""The command line: one file for each group of commands, which `command_table.py` lists.

A file imports at its top, except what would noticeably delay its other commands or its `--help`.
"""
