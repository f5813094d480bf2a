"""The window that ChatMemory keeps: which messages stay in a request, and what stands in for the rest.

It knows two providers' message formats, and nothing of the workspace or the code graph.
"""
