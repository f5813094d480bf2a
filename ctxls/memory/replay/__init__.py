"""Runs a recorded conversation through a window, for `ctxls replay`."""
