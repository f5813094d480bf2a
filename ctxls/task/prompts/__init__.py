"""Records what the user typed. ctxls keeps the words, and leaves it to the model to judge which still hold.

Two tests look at the wording. A generous one (`rule_keywords`) decides which prompts stay when not all of them fit,
and a strict one (`rule_suggestions`) decides what is offered to the user as a constraint.
"""
