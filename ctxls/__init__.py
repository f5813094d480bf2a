"""A context daemon for AI coding agents.

Every door starts by importing this module, so it imports nothing.
"""

__version__ = "0.1.0"
