"""Tests half-typed code, and valid code whose names look like the special characters in the graph's keys."""

import pytest

from ctxls.code.graph.resolution.evaluator import Evaluator
from ctxls.code.languages.python.declarations import PythonReader


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("A.java", "class A { void pay() {} void buy() { pay(); } }\nclass B {many.filter(each.)}"),
        ("a.py", "def pay(): ...\ndef buy():\n    pay()\ndef half():\n  return 1 if else pay"),
        ("a.js", "function pay() {}\nfunction buy() { then(cart => cart.total()); pay() }"),
        ("a.js", 'function pay() {}\nit("/carts", () => { function buy() { pay() } })'),
        ("a.swift", "private func / (a: A, b: A) -> A { a }\nfunc pay() {}\nfunc buy() { pay() }"),
        ("a.kt", "private fun `/a`() {}\nfun pay() {}\nfun buy() { pay() }"),
    ],
)
def test_odd_source_is_indexed_without_an_error(project, caplog, path, code):
    project.write(path, code)
    assert any(caller.endswith("buy") and how == "resolved" for caller, how in project.callers("pay"))
    assert "buy" in project.pack(path)
    assert not caplog.text


def fail(*_):
    raise KeyError("some" + " source")


def test_a_use_that_cannot_be_resolved_does_not_stop_the_others(project, monkeypatch, caplog):
    monkeypatch.setattr(Evaluator, "_evaluate_derived", fail)
    project.write("a.py", "def pay(): ...\ndef buy():\n    open().read()\n    pay()\n")
    assert project.callers("pay") == {("buy", "resolved")}
    assert "Cannot resolve a.py:3: KeyError" in caplog.text
    assert "some source" not in caplog.text


def test_a_file_that_cannot_be_read_does_not_stop_the_others(project, monkeypatch, caplog):
    monkeypatch.setattr(PythonReader, "begin", fail)
    project.add("--- a.py\npay()\n--- b.js\nfunction pay() {}\nfunction buy() { pay() }\n")
    assert project.callers("pay") == {("buy", "resolved")}
    assert "Cannot read the definitions of a.py: KeyError" in caplog.text
    assert "some source" not in caplog.text
