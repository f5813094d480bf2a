"""Builds packs: code context that is written for a model to read, and that keeps within a cap on tokens.

It is given the graph, the texts and a token counter. It knows nothing of tasks or hosts.
"""
