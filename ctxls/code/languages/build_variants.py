"""Marks the code that only some builds take. Namesakes that are all marked are one symbol, with a body for each."""

from typing import Final

from ctxls.code.languages.facts import Facts

CONDITIONAL: Final = "<conditional>"  # ends the key of marked code; alone, it marks a whole file


def mark_conditional(facts: Facts, key: str = "") -> None:
    """Record that only some builds take the definition `key` with all that it holds or, with no key, this file."""
    facts.kinds[key + CONDITIONAL] = CONDITIONAL
