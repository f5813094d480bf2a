"""Tests that half-typed Python keeps the definitions below the cursor."""

import pytest

from ctxls.code.languages import extract

_BELOW = """
    def later(self):
        return helper()


def helper():
    return [1]


class Last:
    def method(self): ...
"""


@pytest.mark.parametrize(
    "typed",
    [
        "def first(self, a,",
        "def first(self, a: list[int",
        "def first(self, a={",
        "def first(\n        self,\n        a,",
        "def first(self) -> dict[str,",
        "async def first(",
        "def first(self):\n        helper(1,",
        "def first(self):\n        x = [helper(), {",
        "def first(self):\n        x = {'a': (",
        "def first(self):\n        if helper(x[\n            pass",
        "def first(self):\n        helper(')',  # )\n        return 1",
        "def first(self):\n        for x in helper(\n            x.go()",
        "items = [",
        "items = {1: (2,",
        "@decorate(\n    def first(self): ...",
        "class Inner(Base,",
    ],
)
def test_an_unclosed_bracket_loses_nothing_below(typed):
    facts = extract("a.py", f"class Cart:\n    {typed}\n{_BELOW}")
    assert {each.qualname for each in facts.definitions} >= {"Cart", "Cart.later", "helper", "Last", "Last.method"}
    assert facts.broken > 0
