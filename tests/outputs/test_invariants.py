"""Seeded properties: every gap is marked, a failure survives anywhere, limits hold, and the original comes back."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.outputs.failure_lines import failure_lines
from ctxls.outputs.limits import Cap
from ctxls.outputs.numbered_lines import to_bytes
from tests.outputs.samples import CAPTURES, FAILING, PASSING, capture, log, missing
from tests.support.quick import examples

_QUIET = [*PASSING, "git-diff", "git-log", "git-status", "grep", "listing", "json"]
_LINES = sorted({line for file in CAPTURES.glob("*.txt") for line in capture(file.stem).splitlines(keepends=True)})

harmless = st.lists(st.sampled_from(_QUIET).map(capture) | st.integers(0, 1500).map(log), max_size=3).map("".join)
excerpts = st.builds(
    lambda name, start, size: "".join(capture(name).splitlines(keepends=True)[start : start + size]),
    st.sampled_from([*FAILING, *_QUIET]),
    st.integers(0, 100),
    st.integers(1, 200),
)
pieces = (
    (excerpts | st.sampled_from(_LINES) | st.text()).map(to_bytes)
    | st.binary()
    | st.builds(bytes.__mul__, st.binary(min_size=1, max_size=9), st.integers(1, 4000))
)
anything = st.lists(pieces, max_size=8).map(b"".join)


def _numbered(text):
    """Gives each line that has words an invisible end of its own, so that a result shows which line each one is."""
    lines = text.replace("\r", "").replace("\x1b", "").split("\n")
    return [
        line + f"{n:012b}".replace("0", " ").replace("1", "\t") if line.strip() else "" for n, line in enumerate(lines)
    ]


rows = st.builds(
    lambda form, count: "".join(form.format(n, n % 40) + "\n" for n in range(count)),
    st.sampled_from(
        ["{}|Product|{}%", "Epoch {}: 100%|████| acc=0.{}", "a.py:{}:{}: hit", "  ✓ item {} {}", "\n{} {}"]
    ),
    st.integers(0, 300),
)
mixtures = st.lists(excerpts | rows | st.integers(0, 300).map(log), min_size=1, max_size=8).map("".join)
commands = st.sampled_from(["", "make test", "pytest -vv", "go test -v", "cat out.log", "pytest && git diff"])


@settings(max_examples=examples(300))
@given(mixtures, commands, st.none() | st.integers(400, 9000))
def test_every_gap_is_marked_and_every_mark_is_true(trimmed, output, command, most):
    lines = _numbered(output)
    numbers = {line: number for number, line in enumerate(lines, 1) if line}
    result = trimmed("\n".join(lines), command=command, cap=Cap(characters=most))
    shown = result.text.split("\n")
    assert result.cut or shown == lines
    previous, marks, has_clipped = 0, [], False
    for line in [*shown, None]:
        if line is None or line in numbers:
            number = numbers.get(line, len(lines) + 1)
            assert number > previous
            assert bool(marks) or has_clipped or not any(lines[previous : number - 1])
            named = [re.fullmatch(r"\[… lines (\d+)-(\d+)\]", mark) for mark in marks]
            if all(named) and not has_clipped:
                claimed = [at for each in named for at in range(int(each[1]), int(each[2]) + 1) if lines[at - 1]]
                assert claimed == [at for at in range(previous + 1, number) if lines[at - 1]]
            previous, marks, has_clipped = number, [], False
        elif line.startswith("[…"):
            marks.append(line)
        elif "…" in line and line[:30] in output:
            has_clipped = True


@settings(max_examples=examples(200))
@given(mixtures, commands, st.sampled_from([None, 1]))
def test_output_within_the_limits_loses_no_line(trimmed, output, command, status):
    limit = 30_000 if command in ("cat out.log", "pytest && git diff") else 5_000
    plain = output.replace("\x1b", "")
    plain = (plain * (limit // len(plain) + 1))[:limit] if plain else ""
    text = trimmed(plain, command=command, exit_status=status).text
    assert text.startswith(plain)
    assert text.removeprefix(plain).strip() == ("[exit status 1]" if status else "")


@settings(max_examples=examples(60))
@given(mixtures, commands, st.integers(1000, 9000), st.integers(20, 300))
def test_a_hosts_limits_on_bytes_and_lines_hold(trimmed, output, command, most_bytes, most_lines):
    text = trimmed(output.replace("e", "漢"), command=command, cap=Cap(bytes=most_bytes, lines=most_lines)).text
    assert len(text.encode()) <= most_bytes
    assert len(text.splitlines()) <= most_lines


@settings(max_examples=examples(100))
@given(harmless, st.lists(st.sampled_from(sorted(FAILING)), min_size=1, max_size=2), harmless, harmless)
def test_reports_survive_among_other_output(trimmed, before, names, between, after):
    text = trimmed(before + between.join(map(capture, names)) + after).text
    assert not missing([fact for name in names for fact in FAILING[name][1]], text)


@settings(max_examples=examples(100))
@given(
    st.sampled_from([*PASSING, "git-status", "grep", "listing", "pytest-fail", "jest-fail", "go-fail", "gcc-fail"]),
    st.floats(0, 1),
    st.sampled_from(
        [
            "billing.c:41:7: error: planted fault",
            "ERROR billing.py:41 planted fault",
            "ValueError: planted fault\n    at charge (billing.js:41:7)",
            'Traceback (most recent call last):\n  File "billing.py", line 41, in charge\nOops: planted fault',
            "thread 'charge' panicked at billing.rs:41:7:\nplanted fault\n",
        ]
    ),
)
def test_a_failure_survives_between_any_two_lines(trimmed, name, share, failure):
    lines = capture(name).splitlines(keepends=True)
    lines.insert(round(share * len(lines)), failure + "\n")
    assert not missing(["billing.", "41", "planted fault"], trimmed(log(900) + "".join(lines) + log(300)).text)


@pytest.mark.parametrize("name", FAILING)
def test_reports_survive_in_the_middle_of_a_huge_output(name, trimmed, monkeypatch):
    monkeypatch.setattr("ctxls.outputs.ranking.sampling._END_WEIGHT", 20_000)  # which makes less output huge
    filler = log(6000)
    assert not missing(FAILING[name][1], trimmed(filler + capture(name) + filler).text)


@settings(max_examples=examples(250))
@given(anything, st.integers(200, 6000), st.sampled_from([None, 0, 1, 137]), st.sampled_from(["", "cat a.py", "make"]))
def test_the_limit_holds_and_nothing_is_cut_unstored(trimmed, store, output, most, status, command):
    result = trimmed(output, cap=Cap(characters=most), exit_status=status, command=command)
    assert len(result.text) <= most
    assert not status or result.text.endswith(f"[exit status {status}]") or f"[exit status {status}]\n[" in result.text
    if result.ref:
        assert store.get(result.ref) == output
    else:
        assert not result.cut
    assert len(failure_lines(output.decode(errors="replace"), 3)) <= 3


@given(st.lists(st.tuples(st.text("ab é漢😀\n", min_size=1), st.integers(1, 4000)), max_size=4), st.integers(500, 9000))
def test_pages_add_up_to_the_original(store, runs, limit):
    text = "".join(piece * times for piece, times in runs)
    ref, offset, read = store.put(text), 1, ""
    while offset:
        page = store.page(ref, offset, limit)
        assert len(page) < 20_200
        body, _, footer = page.partition("[")
        read += body[:-1] if "goes on" in footer else body
        offset = int(more[1]) if (more := re.search(r"--offset (\d+)", footer)) else 0
    assert read in (text, text + "\n")


@pytest.mark.parametrize("command", ["cat .env", "sh -c 'grep KEY ~/.aws/credentials'"])
def test_a_secret_passes_whole_and_is_never_stored(command, trimmed, tmp_path):
    result = trimmed(log(900), command=command)
    assert (result.text, result.ref) == (log(900), None)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_short_output_is_stored_only_if_it_is_cut(trimmed, store):
    assert trimmed("fine\n").ref is None
    coloured = trimmed("\x1b[32mfine\x1b[0m\n")
    assert (coloured.text, store.get(coloured.ref)) == ("fine\n", b"\x1b[32mfine\x1b[0m\n")


def test_long_output_that_fits_is_stored_and_whole(trimmed, store):
    result = trimmed(log(80))
    assert result.text == store.get(result.ref).decode() == log(80)


def test_binary_output_is_described(trimmed, store):
    data = bytes(range(256)) * 40
    result = trimmed(data)
    assert result.text.startswith("[Binary output, 10,240 bytes]")
    assert store.get(result.ref) == data


def test_utf_16_is_read_as_text(trimmed):
    assert not missing(FAILING["pytest-fail"][1], trimmed(capture("pytest-fail").encode("utf-16")).text)
