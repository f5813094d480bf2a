"""Stores facts and edges in SQLite, and keeps them equal to the files on disk."""
