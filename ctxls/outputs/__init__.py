"""Trims a tool's output, and stores the original under a reference.

`trimming.trim` is the entry point. `ranking` prepares the lines, `filters` rank them, and `cutting` chooses among them.
"""
