"""Knows which files belong to the project, what they hold on disk, in git and in the editor, and when they change.

This is the only package that knows git and watchdog.
"""
