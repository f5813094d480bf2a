"""Packs: code context, written for a model to read and held to a cap.

It is handed the graph, the texts and a way to count tokens. It knows nothing of tasks, hosts or protocols.
"""
