"""Holds what all tools share: how one is declared, how its arguments are checked, and how it is run."""
