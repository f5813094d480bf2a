"""Data arrives whole, or else with its start, its unusual lines, its end, true totals and a map."""

import json
import random
import re

import pytest

from ctxls.base.settings import Settings
from ctxls.outputs.trimming import trim
from tests.outputs.samples import FAILING, capture, log, missing, passes

TEST_LOG = passes(400) + "400 passed in 2.00s\n"


def _names(count):
    letters = random.Random(0)
    return ["".join(letters.choices("abcdefghijklmnopqrstuvwxyz", k=letters.randint(4, 12))) for _ in range(count)]


@pytest.mark.parametrize(
    "command",
    [
        "cat test.log",
        "tail -n 500 build/pytest.log",
        "pytest -v | grep PASSED",
        "pytest -v 2>&1 | tail -400",
        "pytest -v > out.txt; cat out.txt",
        "pytest -v && git diff",
        "pytest\ngit status",
        'pytest; echo "$(cat notes.txt)"',
        "bash -lc 'cd shop && cat test.log'",
        "docker exec app grep -r pytest logs",
        "docker compose logs pytest",
        "kubectl logs job/tests",
        "gh run view --log",
        "python report.py",
        "pytest --collect-only",
        "Get-Content .\\test.log",
        "pytest 'unclosed",
    ],
)
def test_data_that_looks_like_a_log_arrives_whole(command, trimmed):
    assert trimmed(TEST_LOG, command=command).text == TEST_LOG


@pytest.mark.parametrize(
    "command",
    [
        "",
        "pytest -v",
        "cd shop && CI=1 timeout 60 .venv/bin/python -m pytest -k 'a|b; c' 2>&1 | tee out.log; echo done",
        "uv run pytest 2>/dev/null",
        "cat > test_a.py <<'END'\nprint('it; cat x')\nEND\npytest test_a.py",
        "sh -c 'make build && make test'",
        "docker compose run --rm app pytest",
        "./scripts/run_tests.sh",
        "python tests/runtests.py",
        "npm test",
        "# Let's see; it may fail\npytest",
    ],
)
def test_a_log_is_cut_however_it_was_started(command, trimmed):
    assert trimmed(TEST_LOG, command=command).text.startswith("[… lines 1-400]\n400 passed in 2.00s\n[Trimmed. ")


@pytest.mark.parametrize("command", ["", "make show"])
@pytest.mark.parametrize(
    "output",
    [
        *map(capture, ["git-diff", "git-log", "git-status", "grep", "listing", "json"]),
        "".join(f"{n}|Product {n}|{n % 40}%|{n * 3.5}\n\n" for n in range(500)),
        "waiting for the lock\n" * 500,
        "".join(f"PASS rule {n} holds for {n * 7} rows\n  ✓ checked\n" for n in range(300)),
        "".join(f"Checking table {n} ({n * 7} rows) ... ok\n" for n in range(300)),
        log(300) + capture("python-chained"),
        'EXPECTED = """\n' + capture("python-chained") * 9 + '"""\n',
        "diff --git a/t b/t\n--- a/t\n+++ b/t\n@@ -1,401 +1,402 @@\n+new\n" + re.sub("(?m)^(?=.)", " ", TEST_LOG),
    ],
    ids=lambda output: output[:12],
)
def test_what_no_filter_knows_as_a_log_arrives_whole(output, command, trimmed):
    assert trimmed(output, command=command).text == output


def test_search_hits_with_columns_are_not_a_linters_log(trimmed):
    hits = "".join(f"shop/cart.c:{n}:9: total = price_{n}(cart);\n" for n in range(500))
    assert trimmed(hits).text == hits


@pytest.mark.parametrize(("name", "command"), [("maven-fail", "mvn test"), ("playwright-fail", "npm test")])
def test_a_runner_without_a_filter_loses_only_its_colours(name, command, trimmed):
    assert trimmed(capture(name), command=command).text == re.sub(r"\x1b\[[\d;]*m", "", capture(name))


def test_the_limit_for_data_is_a_setting(store):
    assert trim(log(2000), store, Settings(data_characters=90_000)).text == log(2000)
    assert 7500 < len(trim(log(300), store, Settings(data_characters=8000)).text) <= 8000


@pytest.mark.parametrize(
    ("drawn", "seen"),
    [
        ("".join(f"\rfetching {n}% [{'=' * (n // 10):10}]" for n in range(101)), "fetching 100% [==========]"),
        ("step 1/3\rstep 2/3\rstep 3/3, done\r", "step 3/3, done\r"),
        ("  0%|    | 0/9\r100%|████| 9/9 acc=0.91\rsaved", "100%|████| 9/9 acc=0.91\rsaved"),
        (
            "1: 100%|████| acc=0.8\r2:   0%|    | 0/9\r2: 100%|████| acc=0.9",
            "1: 100%|████| acc=0.8\r2: 100%|████| acc=0.9",
        ),
        ("1,cart,12%\r2,cart,13%\r3,cart,14%", None),
        ("host1\t1.5 MB/s\rhost2\t2.5 MB/s", None),
        ("east,1,3 MB/s\rwest,2,4 MB/s", None),
        ("region 1: 7% of sales\rregion 2: 3% of sales", None),
        ("##### Cart\r##### Stock\r- apples\r- pears", None),
        ("- working\r\\ working\r| working", "| working"),
        ("a: 98%|███ | acc=0.9\rb: 0%|    | 0/9\rb: 50%|███ |", "a: 98%|███ | acc=0.9\rb: 50%|███ |"),
        ("| cart | 12% |\r| cart | 13% |", None),
        ("+the first\r\n+the second\r", None),
    ],
)
def test_only_a_bars_overdrawn_states_go(drawn, seen, trimmed):
    assert trimmed(f"start\n{drawn}\ndone\n").text == f"start\n{seen or drawn}\ndone\n"


def test_carriage_returns_alone_end_lines(trimmed):
    rows = "".join(f"Product {n} {n}%\r" for n in range(90))
    assert trimmed(rows).text == rows
    chart = "north ████ 4%\rsouth █████ 5%\r"
    assert trimmed(chart).text == chart
    assert len(trimmed(TEST_LOG.replace("\n", "\r"), command="pytest").text) < 200


def test_long_data_fills_the_limit_and_says_where_to_read_on(trimmed, store):
    result = trimmed(log(6000))
    start = result.text.partition("[… lines ")[0]
    offset = int(re.search(r"--offset (\d+)", result.text)[1])
    assert 29_500 < len(result.text) <= 30_000
    assert start == log(offset - 1)
    assert store.page(result.ref, offset).startswith(log(5, offset - 1))
    assert not missing([log(20, 5980), f"6,000 lines, {len(log(6000)):,} bytes", "[Map of the rest"], result.text)


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("{name}-7d9f-{n}   1/1   Running   0   {n}m", "{name}-7d9f-{n}   0/1   Pending   9   {n}m"),
        ("  # aws_instance.{name} will be updated in-place", "  # aws_instance.{name} will be destroyed"),
        ("{n},paid,{n}.50", "{n},paid,-{n}.50"),
        ("shipped order {n} to the depot", "shipped order {n} to the depot twice"),
        ("{name} was copied", "upstream refused the connection"),
    ],
)
def test_the_odd_line_of_long_data_remains(usual, odd, trimmed):
    lines = [(odd if n == 2500 else usual).format(name=name, n=n) for n, name in enumerate(_names(4000))]
    assert f"\n{lines[2500]}\n" in trimmed("\n".join(lines), command="./report").text


@pytest.mark.parametrize("indent", [None, 2])
def test_long_json_keeps_its_odd_item_and_is_counted(indent, trimmed):
    items = [{"id": n, "state": "suspended" if n == 2500 else "active", "tags": ["a", "b"]} for n in range(4000)]
    document = json.dumps(items, indent=indent)
    text = trimmed(document).text
    assert text.startswith(document[:15_000])
    assert not missing(['"id": 2500', "suspended", document[-500:], "a JSON array of 4,000 items"], text)
    assert len(text) > 29_000


def test_a_failure_inside_one_giant_line_remains(trimmed):
    text = trimmed("ok " * 50_000 + "upload failed: disk full " + "ok " * 50_000).text
    assert not missing(["upload failed: disk full", "In all: 1 line, 300,025 bytes", "…\n[… within lines "], text)


def test_a_summary_in_the_middle_remains(trimmed):
    prose = "".join(f"Notice: {name} is {name[::-1]}\n" for name in _names(2000))
    assert "OK (596 tests" in trimmed(f"{prose}OK (596 tests, 1752 assertions)\n{prose}", command="make test").text


def test_a_logs_routine_errors_do_not_crowd_out_a_crash(trimmed):
    routine = "".join(f"2026-01-05 10:00:00 ERROR retry {n} of the cache\n" for n in range(2000))
    assert not missing(FAILING["python-chained"][1], trimmed(routine + capture("python-chained") + routine).text)


def test_passing_tests_do_not_crowd_out_the_diff_after_them(trimmed):
    output = f"{passes(2000)}2000 passed in 9.00s\n{capture('git-diff')}"
    assert f"2000 passed in 9.00s\n{capture('git-diff')}" in trimmed(output, command="pytest -v; git diff").text


@pytest.mark.parametrize(
    ("heading", "line", "title"),
    [
        ("shop/p{}.py:1:import tax", "shop/p{}.py:9:    return tax(cart)", "shop/p{}.py"),
        ("shop/p{}/a.txt", "shop/p{}/receipt.txt", "shop/p{}/"),
        ("## Rule {}", "The cart must handle case {} in this way.", "## Rule {}"),
        ("def price_{}(cart):", "    cart = rounded(cart, {})", "def price_{}(cart):"),
    ],
)
def test_the_map_says_where_each_part_of_the_rest_starts(heading, line, title, trimmed):
    output = "".join(f"{heading.format(n)}\n" + f"{line.format(n)}\n" * 99 for n in range(40))
    assert f"\n  3001: {title.format(30)}\n" in trimmed(output).text


@pytest.fixture
def reworded(project):
    for indent, name in enumerate(["a.txt", "b b.txt", "c.txt"]):
        project.write(name, "".join(f"{' ' * indent}the old wording of line {n}\n" for n in range(900)))
    project.commit()
    for name in ("a.txt", "b b.txt", "c.txt"):
        project.write(name, project.read(name).replace("old", "new") + "-- " + "long " * 2000 + "\n")
    return project


def test_a_long_diffs_totals_are_gits(reworded, trimmed):
    assert reworded.git("diff", "--shortstat").strip() == "3 files changed, 2703 insertions(+), 2700 deletions(-)"
    text = trimmed(reworded.git("diff"), command="git diff").text
    assert not missing(["diffs: 3; lines added: 2,703; lines removed: 2,700", ": b b.txt +901 -900"], text)


@pytest.mark.parametrize(
    "arguments", ["diff --word-diff", "diff --word-diff c.txt", "diff --color-words", "blame a.txt"]
)
def test_no_total_is_stated_that_was_not_counted(arguments, reworded, trimmed):
    output = reworded.git(*arguments.split())
    notes = trimmed(output, command=f"git {arguments}").text.partition("[Not all is shown. ")[2]
    assert notes.startswith(f"In all: {len(output.splitlines()):,} lines")
    assert not re.search(r"added|commits| \+\d+ -\d", notes)


def test_a_diff_that_was_cut_short_has_no_totals(reworded, trimmed):
    text = trimmed("\n".join(reworded.git("diff").splitlines()[:3000]), command="git diff | head -3000").text
    assert "Not all is shown" in text
    assert "lines added" not in text


def test_a_row_that_differs_only_in_a_code_is_shown(trimmed):
    statuses = {1400: 500, 1700: 403}
    rows = [
        f'10.0.0.{n % 250} "GET /items/{n}" {statuses.get(n, 200 + n % 2 * 104)} {n * 7 % 999}' for n in range(2500)
    ]
    text = trimmed("\n".join(rows), command="cat access.log").text
    assert [n for n in (1400, 1550, 1700) if rows[n] in text] == [1400, 1700]
