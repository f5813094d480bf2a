"""The conversation window: what stays in a request, and what stands in for the rest.

It knows two message formats and no host, workspace or code graph.
"""
