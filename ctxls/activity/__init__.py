"""The model of a conversation that ChatMemory and the hooks share.

It covers what a tool call does, the ledger of such calls, what an agent knows of its task, which answers it still
holds, and the rules for a message's size and for sliding. It knows no host and no provider's message format.
"""
