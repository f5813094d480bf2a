"""The record of what the user typed. ctxls keeps the words, and leaves it to the model to judge which still hold.

`reading` turns a message into an entry of the `record`, and `retelling` writes the record out within a limit. Two tests
look at the words: a generous one (`cues`) decides what stays when room is short, and a strict one (`suggesting`)
decides what is offered to the user as a constraint.
"""
