"""Which files count, what they say on disk and in the editor, and when they change.

The only package that knows git and watchdog. It knows nothing of languages.
"""
