"""A question gives the definitions that answer it, the parts of them that matter, and the calls that join them."""

import pytest
from click.testing import CliRunner

from ctxls.base.errors import CtxlsError
from ctxls.cli.code import context
from ctxls.code.packs.pack_parser import is_pack, parse_source


def filler(name):
    return "".join(f"    {name}_{n} = {n}\n" for n in range(70))


@pytest.fixture
def library(project):
    project.add('''
        --- loans/fines.py
        def overdue_fine(loan):
            """Return the fine for an overdue loan."""
            days = loan.days_overdue
            return daily_fine(loan) * days

        def daily_fine(loan):
            if loan.is_overdue:
                return 2
            return 0
        --- shelves/order.py
        def sort_shelf(books):
            ordered = sorted(books)
            return ordered

        def waive_fine_for_shelving(member):
            member.fine = 0
        ''')
    body = f"{filler('before')}    if member.card_expired:\n        refuse(member)\n{filler('after')}"
    project.write("loans/desk.py", f"def lend(member):\n{body}")
    return project


def ask(project, question, scope="", cap=None):
    return project.workspace.packs.pack("scoped", scope, cap, question=question)


def test_it_gives_the_source_and_the_calls_between(library):
    text = ask(library, "how is the fine for an overdue loan determined?").text
    assert parse_source(text)["loans/fines.py"][8] == "        return 2"
    assert "loans/fines.py:4 overdue_fine (1-4) calls daily_fine" in text
    assert "sorted(books)" not in text
    assert is_pack(text)


def test_of_a_long_function_it_gives_the_part_that_matters(library):
    pack = ask(library, "what happens when a card has expired")
    lines = parse_source(pack.text)["loans/desk.py"]
    assert {1, 72, 73} <= lines.keys()
    assert len(lines) < 20
    assert "For the rest, ask for loans/desk.py:1-143" in pack.text
    assert {n for each in pack.source_ranges for n in range(each.start, each.end + 1)} == lines.keys()


def test_a_scope_narrows_it(library):
    assert ask(library, "fine", "shelves/").paths == ["shelves/order.py"]
    assert "def daily_fine" in ask(library, "daily fine", "overdue_fine").text
    text = ask(library, "overdue fine", "nowhere").text
    assert "The scope 'nowhere' was not used" in text
    assert "def overdue_fine" in text


@pytest.mark.parametrize(
    ("question", "words"),
    [("how do zebras migrate", "Nothing matches"), ("do migrating zebras read books", "are not in the nearest")],
)
def test_one_that_matches_nothing_says_so(library, question, words):
    pack = ask(library, question)
    assert words in pack.text
    assert not pack.source_ranges


def test_a_word_that_no_match_holds_is_named(library):
    assert "(No match holds: euros)" in ask(library, "overdue fine in euros").text


def test_a_blank_one_is_no_question(library):
    with pytest.raises(CtxlsError, match="a scope or a question"):
        ask(library, "  ")


def test_the_cap_holds(library):
    for cap in (80, 150, 250):
        assert ask(library, "overdue fine of a member whose card expired", cap=cap).tokens <= cap


def test_it_sees_a_new_file(library):
    assert "Nothing matches" in ask(library, "zebra").text
    library.write("zoo.py", "def zebra():\n    return 1\n")
    assert "def zebra" in ask(library, "zebra").text


def test_the_command_takes_it(library, monkeypatch):
    monkeypatch.chdir(library.root)
    assert "def daily_fine" in CliRunner().invoke(context, ["scoped", "--question", "daily fine"]).output


def test_the_tool_takes_it(library):
    assert "def daily_fine" in library.workspace.tools.call("get_project_context", {"question": "daily fine"})
