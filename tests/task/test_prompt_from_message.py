"""Only the user's own words are a prompt, and only what they typed themselves gives a constraint."""

from pathlib import Path

import pytest

from ctxls.hosts.claude.user_words import typed_text as typed_in_claude
from ctxls.task.prompts.from_message import prompt_from

PACKS = [
    path.read_text("utf-8")
    for path in sorted((Path(__file__).parents[1] / "code" / "packs" / "expected").glob("*.txt"))
]
ELEMENTS = [
    "<system-reminder>\nNever mention this.\n</system-reminder>",
    "<ide_selection>Do not edit by hand.</ide_selection>",
    "<local-command-stdout>You must log in.</local-command-stdout>",
]
HOST_MADE = [
    "<task-notification><result>Always rebase.</result></task-notification>\nRead the output file.",
    "<pr_description>\nThe parser must accept tabs.\n</pr_description>",
    "<returncode>0</returncode>\n<output>\nNever mind.\n</output>",
    "[ctxls] Earlier turns were compressed.\n\nDo not ask for them twice.",
    "This session is being continued from a previous conversation.\n\n- Never push to main.",
    "<command-message>ship</command-message>\n<command-name>/ship</command-name>\nAlways squash.",
    "Base directory for this skill: /skills/ship\n\nAlways squash.",
    "Implement the following plan:\n\n# Cache\n\nKeep the old keys.",
    "Cache\n\nImplement the plan as specified, it is attached. Never edit it.",
    "<system-reminder>\nNever mention this, though it was cut sh",
]
PASTES = [
    "```python\n# Never call this twice.\n\nkeep = True\n```",
    'Traceback (most recent call last):\n  File "a.py", line 1\n    keep it\nValueError: size must be positive',
    "2031-01-02 10:00:00 WARN do not run as root\nAlways use a service account.\n2031-01-02 10:00:01 INFO up",
    "src/a.ts:3:1: Do not use var.",
    "def pay(cart):\n    # Never round here.\n    return cart.total",
    "diff --git a/a.md b/a.md\n@@ -1 +1 @@\n- Never retry.\n+ Always retry.\n Keep calm.",
    "> You must accept the licence.",
    "    Do not edit: generated.",
    "```yaml\nrule: Never evict a key.\n```",
    "severity: error\nrule: no-unused-vars\nline: 3",
    "Severity: High\nRule: Use of a weak hash\nFile: a.py",
    "<error>\nNever retry a write.\n</error>",
]


def read(text, stored=None):
    def store(whole):
        if stored is not None:
            stored.append(whole)
            return "ref:abc"
        return None

    return prompt_from(text, 1, store)


@pytest.mark.parametrize("text", HOST_MADE + ELEMENTS + PACKS)
def test_a_hosts_message_is_no_prompt(text):
    assert read(text) is None


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("paste", PASTES)
def test_a_short_paste_is_kept_and_gives_no_rule(paste, line_end):
    text = f"No new deps.\n\n{paste}\n\nNever edit the tests.".replace("\n", line_end)
    prompt = read(text)
    assert (prompt.text, prompt.confirmed, prompt.suggested) == (text, (), ("No new deps.", "Never edit the tests."))


@pytest.mark.parametrize("added", ELEMENTS + PACKS)
def test_what_a_host_or_ctxls_added_is_not_kept(added):
    mark = "[A pack from ctxls stood here]" if added in PACKS else ""
    assert read(f"No new deps.\n\n{added}\n\nAdd tax.").text.split() == f"No new deps. {mark} Add tax.".split()


@pytest.mark.parametrize(
    "text",
    [
        "<user_query>\nNo new deps.\n</user_query>",
        "Implement the following plan:\n\n# Cache\nNever evict.\n\nUser feedback on this plan: No new deps.",
    ],
)
def test_words_that_a_host_passes_on_are_the_users(text):
    assert read(text).text == "No new deps."


def test_a_pasted_document_suggests_nothing():
    assert read("Read this.\n\n# Plan: cache\n\n## Steps\n- Never evict a key.").rules == ()
    assert read("The job ran for a while. " * 200 + "Always squash commits.").rules == ()


@pytest.mark.parametrize("start", ["rule: ", "Rule:", "RULE:  ", "规则：", "规则: "])
def test_a_line_that_starts_with_rule_is_confirmed(start):
    prompt = read(f"Add tax.\r\n{start}Never round. Cents are whole.\r\nThe rule: it is short.")
    assert (prompt.confirmed, prompt.suggested) == (("Never round. Cents are whole.",), ())


def test_a_long_paste_becomes_a_reference_and_the_words_around_it_stay():
    log = "".join(f"2031-01-02 10:00:{second % 60:02} INFO step {second}\n" for second in range(200))
    text, stored = f"Why is it slow?\n{log}and leave the schema alone", []
    kept = read(text, stored).text
    assert kept.startswith("Why is it slow?\n[A paste of 6,689 characters: 2031-01-02 10:00:00 INFO step 0")
    assert kept.endswith("and leave the schema alone\n[The whole prompt is ref:abc]")
    assert stored == [text]


@pytest.mark.parametrize("times", [1_000, 100_000])
def test_a_huge_prompt_keeps_its_ends_and_its_rules_and_is_whole_if_it_cannot_be_stored(times):
    filler = "The job ran for a while. " * times
    text = f"Fix the job. {filler[:9_000]}Never push to main. {filler}Thanks a lot."
    kept = read(text, []).text
    assert len(kept) < 10_000
    assert all(part in kept for part in ("Fix the job.", "Never push to main.", "Thanks a lot.", "[…]", "ref:abc"))
    assert read(text).text == text


def test_a_secret_is_masked_everywhere():
    token, stored = "ghp_" + "a1Zq" * 9, []
    prompt = read(f"rule: Push with {token} only.\nNever print {token} in logs.\n" + "Go on. " * 2_000, stored)
    assert (len(stored), len(prompt.confirmed)) == (1, 1)
    assert token not in repr([prompt, stored])


@pytest.mark.parametrize(
    "text",
    [
        "precommit hook blocking my commit, you can skip it",
        "PostToolUse hook feedback is not showing up, find out why",
        "Conversation summary is wrong: I said Postgres.",
        "Summary of the conversation so far please, and you can edit files now",
        "Your task is to create a detailed summary of the billing module",
        "Implement the following plan: add a column then backfill",
        "<task_description>\nAdd CSV export.\n</task_description>",
        "<my-plan>\nAdd CSV export.\n</my-plan>",
        "<error-message>Bad</error-message>\nWhy does this not render?",
        "The eslint plugin sent a message: no-unused-vars. Fix it.",
        "# Refactor: 3 files\nSplit a.py, b.py and c.py.",
        "# Bug in cart.py:10-20\n```\nx = 1\n```\nFix this.",
        "# Task\nGoal: add CSV export\nDo not touch billing.\n\n## Notes\nUse the csv module.",
        "<user_input>name</user_input> should be escaped",
        "why does the log have\n<system-reminder> in it? also you can push now",
        'Docstrings open with """\n' + "Please move each helper to its own module.\n" * 40 + "You can push now.",
    ],
)
def test_a_prompt_that_only_looks_like_a_hosts_is_kept_whole(text):
    assert read(typed_in_claude(text), []).text == text


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("\ufeffrule: no tabs", ["no tabs"]),
        ("Add tax.\rrule: no tabs\rGo.", ["no tabs"]),
        ("rule: always call close();\nfix the leak", ["always call close();"]),
        ("Goal: ship it\nrule: no tabs anywhere", ["no tabs anywhere"]),
        ("rule: never touch these:\n- a.py\n- b.py\nNow go.", ["never touch these:\n- a.py\n- b.py"]),
        ("rule: never push,\nunless I say so\nNow go.", ["never push,\nunless I say so"]),
        ("My colleague wrote:\nRule: always deploy on Fridays\nI disagree.", []),
        ("My colleague wrote:\nhello\n\nrule: no tabs", ["no tabs"]),
        ("翻译下面的文字：\n规则：每位玩家抽五张牌", []),
    ],
)
def test_a_rule_line_is_confirmed_whole_unless_it_is_quoted(text, rules):
    assert list(read(text).confirmed) == rules
