"""Choosing which of the ranked lines to show, and marking what is left out."""
