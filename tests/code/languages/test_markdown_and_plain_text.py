"""Tests that Markdown is scoped by its headings, and any other text by lines."""

import pytest

GUIDE = """---
title: Guide
---
Guide
=====

## Getting [started](x.md) ##

```sh
# not a heading
```

### Options
Some.

## 安装 `v1.2`
Steps.
"""


@pytest.mark.parametrize(
    ("scope", "place"),
    [
        ("guide.md#getting-started", "7-14"),
        ("guide.md#Getting started > Options", "13-14"),
        ("guide.md:10", "7-14"),
        ("Getting started", "7-14"),
        ("guide.md#安装-v12", "16-17"),
        ("guide.md#安装 v1.2", "16-17"),
        ("guide.md#guide", "4-17"),
    ],
)
def test_markdown_is_scoped_by_heading(project, scope, place):
    project.write("docs/guide.md", GUIDE)
    assert project.pack(scope).startswith(f"# docs/guide.md:{place} ")


def test_any_other_text_is_scoped_by_lines(project):
    project.write("Makefile", "".join(f"line{number}\n" for number in range(1, 100)))
    assert project.pack("Makefile:4-5") == "# Makefile:4-5\n```\n4\tline4\n5\tline5\n```"
