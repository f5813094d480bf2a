"""Everything about the user's code: its files, symbols, search and packs. It knows nothing of conversations."""
