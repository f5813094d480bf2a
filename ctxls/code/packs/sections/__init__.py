"""Each module here makes the sections on one subject. `builder` chooses which of them a pack holds."""
