"""This package has what the transcript readers of all hosts share, and loads a transcript as a list of messages."""
