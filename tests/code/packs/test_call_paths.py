"""The scopes `A -> B`, `A ->` and `-> B` give the calls that join definitions."""

import pytest
from click.testing import CliRunner

from ctxls.base.errors import CtxlsError
from ctxls.cli.code import context
from ctxls.code.packs.pack_parser import is_pack

MAIL = """
    --- senders.py
    class Sender:
        def deliver(self, letter):
            raise NotImplementedError

    class Smtp(Sender):
        def deliver(self, letter):
            return open_socket(letter)

    def open_socket(letter):
        return 25

    def unused():
        return open_socket(None)
    --- outbox.py
    from senders import Sender

    def flush(
        sender: Sender, letters
    ):
        for letter in letters:
            if letter.is_draft:
                keep(letter)
            elif letter.is_old:
                pass
            else:
                sender.deliver(
                    letter,
                )

    def keep(letter):
        return keep(letter.reply) if letter.reply else None

    def detour(sender):
        tick(sender)

    def tick(sender):
        flush(sender, [])

    def main(sender):
        detour(sender)
        flush(sender, [])

    def guess(thing):
        thing.deliver(1)
    """


@pytest.fixture
def mail(project):
    return project.add(MAIL)


def test_the_shortest_path_has_each_call_under_its_conditions(mail):
    text = mail.pack("main -> open_socket")
    assert "1. main -> flush -> Smtp.deliver (possible) -> open_socket\n" in text
    assert "detour" not in text
    hop = text.partition("outbox.py:12 flush (3-14) calls Smtp.deliver (possible: through an interface")[2]
    assert [row.split("\t")[0] for row in hop.split("\nsenders.py")[0].split("\n")[1:]] == [
        *("6", "7", "9", "11"),  # for, if, elif, else
        *("12", "13", "14"),
    ]
    assert "return 25" in text
    assert is_pack(text)


@pytest.mark.parametrize(
    ("scope", "chain"),
    [
        ("main->keep", "main -> flush -> keep"),
        ("main → keep", "main -> flush -> keep"),
        ("main -> tick -> keep", "main -> detour -> tick"),
        ("deliver -> open_socket", "Smtp.deliver -> open_socket"),
        ("keep -> keep", "keep -> keep"),
        ("tick -> Smtp", "tick -> flush -> Smtp.deliver (possible)"),
        ("outbox.py -> open_socket", "flush -> Smtp.deliver (possible) -> open_socket"),
        ("guess -> open_socket", "guess -> Smtp.deliver (possible) -> open_socket"),
        ("unused, tick -> keep", "tick -> flush -> keep"),
    ],
)
def test_other_ways_to_name_the_ends(mail, scope, chain):
    assert f"1. {chain}\n" in mail.pack(scope)


def test_an_arrow_with_no_space_is_still_a_member(mail):
    assert mail.workspace.packs.pack("scoped", "Smtp->deliver").title == "Smtp.deliver"
    with pytest.raises(CtxlsError, match="Nothing is named"):
        mail.pack("Smtp->keep")


def test_a_heading_may_hold_an_arrow(mail):
    mail.write("notes.md", "# One -> two\n\nText.\n")
    assert "Text." in mail.pack("notes.md#One -> two")


def test_it_goes_through_an_interface_that_no_type_names(project):
    project.add("""
        --- go.mod
        module example.com/bell
        --- bell.go
        package bell

        type Ringer interface{ Ring() }
        type Gong struct{}

        func (g Gong) Ring() { strike() }
        func strike()        {}

        func Wake(r Ringer, hour int) {
        \tswitch hour {
        \tcase 6:
        \t\treturn
        \tcase 7:
        \t\tr.Ring()
        \t}
        }
        """)
    text = project.pack("Wake -> strike")
    assert "Wake -> Gong.Ring (possible) -> strike" in text
    assert "10\tswitch hour {\n13\tcase 7:\n14\t\tr.Ring()" in text


def test_an_open_end_goes_a_few_levels(mail):
    down, up = mail.pack("tick ->"), mail.pack("-> keep")
    assert "\n- outbox.py:3-14 flush\n" in down
    assert "\n    - senders.py:9-10 open_socket\n" in down
    assert "\n  - outbox.py:25-27 main\n    27\tflush(sender, [])" in up


def test_with_no_path_it_says_so_and_gives_what_it_can(mail):
    text = mail.pack("keep -> open_socket")
    assert "No call path was found from keep to open_socket" in text
    assert "unused" in text
    assert "These run the other way" in mail.pack("keep -> main")


def test_a_search_that_stops_early_says_so(mail, monkeypatch):
    monkeypatch.setattr("ctxls.code.graph.call_paths._MAX_HOPS_SEEN", 1)
    assert "stopped at its limit" in mail.pack("main -> open_socket")


@pytest.mark.parametrize(
    ("scope", "words"), [("->", "Write a call path"), ("-> keep ->", "Write a call path"), ("qq -> zz", "(?s)qq.*zz")]
)
def test_bad_input(mail, scope, words):
    with pytest.raises(CtxlsError, match=words):
        mail.pack(scope)


@pytest.mark.parametrize("scope", ["main -> open_socket", "main ->", "-> open_socket", "keep -> unused"])
def test_the_cap_holds(mail, scope):
    for cap in (90, 140, 220):
        assert mail.workspace.packs.pack("scoped", scope, cap).tokens <= cap


def test_a_path_follows_an_edit(mail):
    assert "No call path" in mail.pack("unused -> keep")
    mail.replace("senders.py", "return open_socket(None)", "from outbox import keep\n    keep(1)")
    assert "1. unused -> keep" in mail.pack("unused -> keep")


def test_the_command_takes_a_leading_arrow_for_a_scope(mail, monkeypatch):
    monkeypatch.chdir(mail.root)
    assert "Calls that lead to keep" in CliRunner().invoke(context, ["scoped", "-> keep"]).output
