"""This package has what the hooks of all hosts share: their events and replies, and quick reads of a host's files."""
