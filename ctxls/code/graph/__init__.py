"""The code graph: the index, resolution, ranking and search. It knows nothing of tokens, packs or tasks."""
