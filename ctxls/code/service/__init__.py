"""Answers questions about the code, so that each answer agrees with the disk and with the editors' unsaved text."""
