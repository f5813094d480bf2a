"""Finds the code that a name, a phrase, a traceback or a bug report is about."""
