"""Keeps what the user wants done: the task and its constraints, the user's prompts, and the project's notes.

It knows nothing of the agents' hosts, except the text that they put among the user's words.
"""
