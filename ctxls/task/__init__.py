"""Task state and constraints: what they are, how they change, how they read and where they are kept.

It knows nothing of code, packs or hosts.
"""
