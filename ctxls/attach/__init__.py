"""Answers an attached agent's hooks, and keeps the state that they need."""
