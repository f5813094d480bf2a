"""Keeps what is known of the turns that have left a window, and writes the briefing that stands in for them."""
