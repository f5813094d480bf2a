"""Logs are cut to what an agent needs of them."""

import pytest

from ctxls.outputs.failure_lines import failure_lines
from ctxls.outputs.limits import Cap
from ctxls.outputs.numbered_lines import strip_colour
from tests.outputs.samples import FAILING, PASSING, capture, missing, passes

DOWNLOADS = "".join(f"go: downloading example.test/library{n} v1.{n}.0\n" for n in range(200))  # makes any log long
CODE = "".join(
    f'def price_{n}(cart):\n    if not cart:\n        raise ValueError("error: empty")  \n    return {n}\n\n\n'
    for n in range(100)
)


@pytest.mark.parametrize("name", FAILING)
def test_failures_remain(name, trimmed):
    kind, facts = FAILING[name]
    result = trimmed(DOWNLOADS + capture(name), command="make check", exit_status=1)
    assert result.kind.split("+")[0] == ("install" if kind == "text" else kind)
    assert len(result.text) <= 5000
    assert not missing([*facts, "[exit status 1]"], result.text)
    assert "\x1b" not in result.text
    assert not missing(facts, "\n".join(failure_lines(capture(name), 200)))


@pytest.mark.parametrize("name", PASSING)
def test_passing_output_shrinks_to_its_summary(name, trimmed):
    kind, summary = PASSING[name]
    result = trimmed(DOWNLOADS + capture(name))
    assert (result.kind.split("+")[0], summary in result.text) == (kind, True)
    assert len(result.text) < (2100 if name == "go-pass" else 1000)  # each of its tests logs a line
    assert failure_lines(capture(name), 5) == []


@pytest.mark.parametrize("prefix", ["[test] ", "2026-01-05T10:00:00.1234567Z ", "web-1  | ", "shop:test: "])
@pytest.mark.parametrize("name", ["pytest-fail", "go-fail", "jest-fail"])
def test_a_runners_prefix_hides_nothing(name, prefix, trimmed):
    lines = (DOWNLOADS + capture(name) + DOWNLOADS).splitlines()
    result = trimmed("".join(f"{prefix}{line}\r\n" for line in lines))
    assert FAILING[name][0] in result.kind
    assert not missing(FAILING[name][1], result.text)


def test_too_many_failures_become_one_line_each(trimmed):
    text = trimmed(capture("pytest-many")).text
    assert text.startswith("[40 failure messages, without their details]")
    assert all(f"test_price_{n} (test_many.py:{6 + 4 * n}): AssertionError: assert" in text for n in range(40))
    assert "40 failed" in text


def test_a_log_grows_a_little_to_list_every_failure(trimmed):
    causes = [(f"KeyError: 'no rate is known for the region with the number {n}'", "") for n in range(120)]
    text = trimmed(passes(900) + _uncollected(causes), command="pytest").text
    assert not missing([f"test_{n}.py:3: {cause}" for n, (cause, _) in enumerate(causes)], text)
    assert len(text) < 11_000


def test_a_shared_message_is_said_once(trimmed):
    text = trimmed("".join(f"a.c:{n}:1: error: unknown type name 'money_in_cents_t'\n" for n in range(300))).text
    assert text.count("unknown type name") == 1
    assert not missing([f"a.c:{n}:1" for n in range(300)], text)


def test_repeats_are_counted_and_hide_no_lone_failure(trimmed):
    errors = [f"cart.c:{n}:1: error: 'rate_{n}' undeclared\n" for n in range(3000)]
    errors.insert(1700, "tax.c:9:2: error: expected ';' before '}' token\n")
    text = trimmed("".join(errors)).text
    assert not missing(
        ["3,001 failure messages", "only in the original", "cart.c 3,000", "tax.c:9:2", "expected ';'"], text
    )
    assert f"undeclared [{3000 - text.count('undeclared'):,} more like this]" in text


def _uncollected(causes):
    reports = (
        f"____ ERROR collecting test_{n}.py ____\n{place or f'test_{n}.py:3'}: in <module>\nE   {cause}\n"
        for n, (cause, place) in enumerate(causes)
    )
    return f"==== ERRORS ====\n{''.join(reports)}==== {len(causes)} errors in 1.00s ====\n"


def test_one_cause_of_many_failures_takes_one_line(trimmed):
    causes = [("ImportError: no 'ab'", "")] * 1600 + [("KeyError: 'DEBUG'", "conf.py:61")] * 4
    causes[300] = ("ImportError: no 'cd'", "")
    assert trimmed(_uncollected(causes)).text.splitlines()[:4] == [
        "[1,604 failure messages: 8 listed, and the rest only in the original]",
        "ImportError: no 'ab' [1,599 times]: test_0.py:3, test_1.py:3, test_2.py:3, and 1,596 more",
        "test_300.py:3: ImportError: no 'cd'",
        "KeyError: 'DEBUG' [4 times, at conf.py:61]: test_1600.py, test_1601.py, test_1602.py, test_1603.py",
    ]


def test_the_examples_of_a_repeated_failure_include_its_lone_file(trimmed):
    errors = [f"{'tax' if n == 700 else 'cart'}.c:{n}:1: error: unknown type name 'cents'\n" for n in range(1900)]
    assert "[1,900 times]: cart.c:0:1, cart.c:1:1, tax.c:700:1, and 1,897 more" in trimmed("".join(errors)).text


def test_what_go_test_was_asked_for_remains_and_its_skips_are_counted(trimmed):
    text = trimmed(capture("go-asked"), command="go test -v -cover -bench . ./...").text
    asked = ["TestTotal40\n    cart_test.go:43: rows seen: 17", "ns/op", "coverage: 66.7%"]
    skips = ["DATABASE_URL is not set", "needs docker", "90 passed, 40 skipped", "2 ok, 1 ran no tests"]
    assert not missing([*asked, *skips], text)
    assert len(text) < 1500


def test_what_pytest_was_asked_for_remains(trimmed):
    text = trimmed(capture("pytest-asked"), command="pytest -v -rsx --durations=3 --cov=.").text
    asked = ["SKIPPED [1] test_cart.py:7: needs a database", "- rounding is wrong", "TOTAL ", "0.00s setup"]
    assert not missing([*asked, "assert 143 == 120", "rates will move", "1 skipped, 1 xfailed"], text)
    assert len(text) < 2500


def test_a_report_longer_than_the_logs_limit_arrives_whole(trimmed):
    table = "".join(f"shop/module_{n}.py      {n + 9}      {n % 9}    {n % 100}%\n" for n in range(300))
    report = f"---------- coverage: platform linux ----------\n{table}"
    text = trimmed(f"{passes(900)}{report}==== 900 passed in 2.00s ====\n", command="pytest -v --cov").text
    assert report in text
    assert "PASSED" not in text


@pytest.mark.parametrize(("flag", "is_kept"), [("", False), ("-xl", True), ("--tb=long", True), ("-vv", True)])
def test_a_flag_can_ask_for_all_of_a_failures_report(flag, is_kept, trimmed):
    report = capture("pytest-many").partition("= FAILURES =")[2].partition("\n")[2].partition("\n====")[0]
    assert (report in trimmed(passes(300) + capture("pytest-many"), command=f"pytest {flag}").text) == is_kept


@pytest.mark.parametrize(
    ("passing", "skipped", "verdict"),
    [
        ("test cart::total_{} ... ok", "test db::store ... ignored, no database", "test result: ok. 300 passed"),
        ("test_{} (cart.Cart) ... ok", "test_store (db.Db) ... skipped 'no database'", "Ran 301 tests in 0.1s"),
        ("ok {} - adds up the cart", "ok 301 - stores # SKIP no database", "# tests 301\n# pass 300"),
        ("✔ adds up cart {} (0.1ms)", "﹣ stores (0.1ms) # no database", "ℹ tests 301"),
        (" ✓ cart.test.js > adds {}", " ↓ db.test.js > stores [no database]", " Test Files  2 passed (2)"),
        ("t.py::test_total[{}] PASSED", "t.py::test_store SKIPPED (no database)", "300 passed, 1 skipped in 1s"),
    ],
)
def test_the_reason_for_a_skip_remains(passing, skipped, verdict, trimmed):
    lines = [passing.format(n) for n in range(300)]
    lines.insert(150, skipped)
    text = trimmed("\n".join([*lines, verdict]), command="make test").text
    assert not missing([skipped, verdict], text)
    assert len(text) < 500


def test_an_empty_run_remains(trimmed):
    empty = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s"
    assert empty in trimmed(f"{DOWNLOADS}running 0 tests\n\n{empty}\n", command="cargo test").text


def test_what_a_passing_rust_test_shows_is_not_a_failure(trimmed):
    shown = (
        "successes:\n\n---- total stdout ----\nrows seen: 17\n\nsuccesses:\n    total\n\ntest result: ok. 1 passed\n"
    )
    assert "rows seen: 17" in trimmed(DOWNLOADS + shown, command="cargo test -- --show-output").text
    assert failure_lines(f"{shown}error: the upload failed\n", 5) == ["error: the upload failed"]


def test_one_error_and_one_odd_warning_outrank_many_warnings(trimmed):
    steps = [f"cc -Wall -c -o p{n}.o p{n}.c\np{n}.c:1:9: warning: unused variable ‘spare_{n}’\n" for n in range(300)]
    steps.insert(200, "tax.c:7:3: warning: division by zero\n")
    error = "crt1.o: in function `_start':\n(.text+0x17): undefined reference to `main'\n"
    text = trimmed("".join(steps) + error, command="make").text
    assert not missing([error, "division by zero", f"original: {301 - text.count(': warning: ')}]"], text)
    assert len(text) <= 5000


def test_a_warning_is_never_shown_without_its_file(trimmed):
    report = "".join(f"/shop/p{n}.js\n  {n}:1  warning  'spare' is never used  no-unused-vars\n\n" for n in range(300))
    lines = trimmed(f"{report}✖ 300 problems (0 errors, 300 warnings)\n", command="eslint .").text.splitlines()
    warnings = [(lines[at - 1], line.split(":")[0].strip()) for at, line in enumerate(lines) if " warning  " in line]
    assert len(warnings) > 50
    assert all(file == f"/shop/p{number}.js" for file, number in warnings)


def test_a_small_preview_still_names_a_failure(trimmed):
    text = trimmed(capture("pytest-fail"), cap=Cap(characters=500)).text
    assert not missing(["4 failed", "5 failure messages", "the gateway is down"], text)


def test_another_runners_report_beside_a_known_one_arrives_whole(trimmed):
    other = strip_colour(capture("maven-fail"))
    text = trimmed(f"{passes(900)}900 passed in 2.00s\n{other}", command="make test").text
    assert "PASSED" not in text
    assert text.count("Tests run: ") == other.count("Tests run: ")


def test_an_applications_routine_log_is_cut_unless_a_flag_asked_for_it(trimmed):
    routine = "".join(f"2026-01-05 10:00:00 INFO priced cart {n}\n" for n in range(400))
    output = f"{routine}total is 143\n{routine}2 passed in 0.10s\n"
    text = trimmed(output, command="pytest").text
    assert (len(text) <= 5000, "total is 143" in text) == (True, True)
    assert routine in trimmed(output, command="pytest -s").text


def test_code_that_quotes_a_failure_reports_none():
    quoting = f'{CODE}EXPECTED = """\n{capture("python-chained")}"""\n{CODE}'
    hits = "shop/cart.py:12:    raise ValueError('error: empty')\nshop/tax.py:3:    error: str = 'FAILED'\n"
    assert failure_lines(quoting, 5) == failure_lines(hits, 5) == failure_lines(capture("git-diff"), 5) == []


def test_the_most_informative_lines_come_first():
    assert failure_lines(capture("unittest-fail"), 3) == [
        "KeyError: 'FR'",
        "ERROR: test_france (unit_bad.Regions.test_france)",
        'File "/home/dev/shop/shop.py", line 7, in rate',
    ]


def test_an_unknown_runners_name_for_a_failure_remains(trimmed):
    report = "  1) regions\n       knows France:\n     TypeError: no rate\n      at total (shop.js:3:76)\n"
    varied = "".join(f"{'ghijklmnop'[n % 10] * (n % 37)} {'qrstuvw'[n % 7]}\n" for n in range(2500))
    assert not missing(["regions", "knows France", "no rate", "shop.js:3:76"], trimmed(varied + report + varied).text)


def test_a_type_that_the_code_asked_for_survives_many_errors(trimmed):
    errors = [f"shop/m{n}.py:3: error: Missing return statement  [return]" for n in range(200)]
    notes = [
        'shop/cart.py:9: note: Revealed type is "list[int]"',
        "shop/cart.py:12: note: Revealed local types are:",
        "shop/cart.py:12: note:     total: float",
    ]
    text = trimmed("\n".join([*errors[:150], *notes, *errors[150:]]), command="mypy .", exit_status=1).text
    assert not missing([*notes, "shop/m199.py:3"], text)


@pytest.mark.parametrize(
    ("command", "line", "end"),
    [
        ("npx jest --logHeapUsage", "PASS src/m{n}.test.js ({n} MB heap size)", "Test Suites: 300 passed, 300 total"),
        ("npx vitest --logHeapUsage", " ✓ m{n}.test.ts (3 tests) {n} MB heap used", " Test Files  300 passed (300)"),
        ("gcc -O3 -fopt-info -c a.c", "a.c:{n}:6: optimized: loop vectorized", ""),
        ("clang -Rpass=inline -c a.c", "a.c:{n}:6: remark: 'f' inlined into 'g' [-Rpass=inline]", ""),
        ("make --just-print", "gcc -O2 -c src/f{n}.c -o f{n}.o", ""),
        ("ninja -t commands", "gcc -O2 -c src/f{n}.c -o f{n}.o", ""),
    ],
)
def test_lines_that_a_flag_brings_all_arrive(command, line, end, trimmed):
    lines = [line.format(n=n) for n in range(300)]
    assert not missing(lines, trimmed("\n".join([*lines, end]), command=command).text)
