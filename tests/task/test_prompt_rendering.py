"""The user's earlier prompts fit any limit, and no rule is repeated without the prompt that lifts it."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.task.prompts.from_message import prompt_from
from ctxls.task.prompts.rendering import Originals, render_prompts
from ctxls.task.prompts.shortening import CUT, shorten_prompt
from tests.support.quick import examples

# A rule, and what lifts it.
CHANGES = [
    ("Don't commit yet.", "Good work, commit it."),
    ("Never use tabs.", "Actually, forget that rule."),
    ("The schema must stay as it is.", "Add a column to the schema."),
    ("不要改数据库。", "数据库现在可以改了。"),
]
CHORES = [f"Rename widget {number} in the gallery. " * (1 + number % 7) for number in range(60)]


def render(texts, limit, stored):
    record = [prompt_from(text, turn, lambda _: None) for turn, text in enumerate(texts, 1)]
    return render_prompts(
        record, limit, Originals(lambda whole: stored.append(whole) or "ref:abc", lambda: "ctxls")
    ).text


@settings(max_examples=examples(150))
@given(st.lists(st.sampled_from(CHORES), max_size=80), st.integers(100, 6_000), st.randoms())
def test_within_any_limit_no_rule_is_repeated_without_its_lifting_and_every_gap_is_marked(texts, limit, chance):
    for rule, lifting in CHANGES:
        at = chance.randint(0, len(texts))
        texts.insert(at, rule)
        texts.insert(chance.randint(at + 1, len(texts)), lifting)
    text = render(texts, limit, stored := [])
    assert len(text.encode()) <= limit
    assert all(lifting in text for rule, lifting in CHANGES if rule in text)
    if limit > 2_500:
        assert all(each in text for each in (texts[-1].strip(), *dict(CHANGES)))
    last, marked = 0, False
    for line in text.split("\n"):
        if entry := re.match(r"\[turn (\d+)[^\]]*\] (.*)", line):
            assert entry[2] == texts[int(entry[1]) - 1].strip()
            assert marked == (int(entry[1]) != last + 1)
            last = int(entry[1])
        marked = line == CUT
    if CUT in text:
        assert "ref:abc" in text
        assert all(each.strip() in stored[0] for each in texts)


def test_long_prompts_shrink_before_any_goes():
    long = "Port the importer. " + "It reads rows one by one. " * 100 + "Never drop a row. " + "It is slow. " * 100
    text = render([*CHORES[:5], long, "Go."], 2_000, [])
    assert all(
        each.strip() in text for each in (*CHORES[:5], "Port the importer.", "Never drop a row.", CUT, "ref:abc")
    )
    assert CUT not in text.split("\n")


@given(
    st.lists(
        st.sampled_from(["Never go. ", "It is a thing. ", "\n", "```\n", "- a\n", "好的。", "x" * 450]), min_size=9
    )
)
def test_a_shortened_prompt_is_parts_of_the_original_in_order(pieces):
    text, at = "".join(pieces).strip(), 0
    shorter = shorten_prompt(text, 60)
    for part in shorter.split(CUT):
        at = text.index(part.strip(), at) + len(part.strip())
    assert shorter == text or CUT in shorter
