"""The index: facts and edges in SQLite, and keeping them equal to the files on disk."""
