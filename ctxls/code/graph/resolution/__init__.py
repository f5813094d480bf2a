"""Joining files: which definition each use means. It reads a `World` and knows nothing of storage."""
