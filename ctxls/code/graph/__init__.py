"""Builds and queries the graph of definitions and their uses. It knows nothing of tokens, packs or tasks."""
