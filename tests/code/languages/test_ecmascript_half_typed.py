"""Tests that half-typed JavaScript and TypeScript keeps the definitions below the cursor."""

import pytest

from ctxls.code.languages import extract

_BELOW = """
  later() {
    return helper()
  }
}

export function helper() {
  return [1]
}

class Last {
  method() {}
}
"""


@pytest.mark.parametrize("path", ["a.ts", "a.tsx", "a.js"])
@pytest.mark.parametrize(
    "typed",
    [
        "first(a,",
        "first(a = [",
        "first({ a,",
        "first(\n    a,\n    b,",
        "first(a, {\n    helper()\n  }",
        "first() {",
        "first() {\n    helper(1,\n  }",
        "first() {\n    const x = [helper(), {\n  }",
        "first() {\n    const x = { a: (\n  }",
        "first() {\n    if (x) {\n      helper()\n  }",
        "first() {\n    if (helper(\n  }",
        "first() {\n    items.map((each) => {\n      helper(each)\n  }",
        "first() {\n    helper(')', `)`, // )\n  }",
        "items = [",
        "items = { a: helper(",
    ],
)
def test_an_unclosed_bracket_loses_nothing_below(path, typed):
    facts = extract(path, f"class Cart {{\n  {typed}\n{_BELOW}")
    assert {each.qualname for each in facts.definitions} >= {"Cart", "Cart.later", "helper", "Last", "Last.method"}
    assert facts.broken > 0


@pytest.mark.parametrize(
    "typed", ["function first(a,", "class First {", "const first = (", "import { a,", "run(() => {"]
)
def test_an_unclosed_bracket_at_the_top_level_loses_nothing_below(typed):
    facts = extract("a.ts", f"{typed}\n\nexport function helper() {{}}\nclass Last {{\n  method() {{}}\n}}\n")
    assert {each.qualname for each in facts.definitions} >= {"helper", "Last", "Last.method"}


@pytest.mark.parametrize(
    "code",
    [
        "interface Get {\n  (): Box<string>\n\n  // by key\n  <K extends string>(key: K): K\n}",
        "export type * from './types'",
        "const all = load<typeof import('./types')>()",
        "interface Box<in out T, out U = T> {}",
    ],
)
def test_valid_syntax_that_the_grammar_lacks_is_read(code):
    facts = extract("a.ts", f"{code}\nfunction below() {{}}\n")
    assert not facts.broken
    assert facts.definitions[-1].signature == "function below()"
