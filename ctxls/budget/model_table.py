"""Looks up models' published windows in the data that ships in genai-prices. Nothing is downloaded.

The package takes a quarter of a second to import, so this module is imported only when a window has to be looked up.
"""

import re
from functools import lru_cache

from genai_prices.data import providers

_ROUTE = re.compile(r"^.*/|^(?:[a-z-]+\.)*?(?:anthropic|openai)\.")  # as gateways and Bedrock put before a model's name
_ALIKE = 0.9  # the data has both 1,000,000 and 1,048,576 for what makers call a million
_LONGEST_NAME = 200


@lru_cache(maxsize=64)
def published_window(model: str) -> int | None:
    """Return the maker's figure, else the least that others serve it with, else that on which its family agrees."""
    name = _ROUTE.sub("", model[-_LONGEST_NAME:].strip().lower()).replace(" ", "-")
    makers = [each for each in providers if each.model_match and each.model_match.is_match(name)]
    for maker in makers:
        if (found := maker.find_model(name)) and found.context_window:
            return found.context_window
    served = (each for provider in providers for each in provider.models if _ROUTE.sub("", each.id.lower()) == name)
    if windows := [each.context_window for each in served if each.context_window]:
        return min(windows)
    known = {each.id: each.context_window for maker in makers for each in maker.models if each.context_window}
    return _of_family(name, known)


def _of_family(name: str, known: dict[str, int]) -> int | None:
    """The family is the models that share the most leading words with `name`, and more than the maker's brand."""
    words = _words(name)
    for shared in range(len(words), 1, -1):
        if windows := [window for id, window in known.items() if _words(id)[:shared] == words[:shared]]:
            return min(windows) if min(windows) >= _ALIKE * max(windows) else None
    return None


def _words(name: str) -> list[str]:
    return re.split(r"[-.]", name.lower())
