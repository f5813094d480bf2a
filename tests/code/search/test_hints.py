"""Calls and past commits order the files that follow a report's best match."""

import pytest

from ctxls.code.service.search import search

REPORT = """The export drops a blank cell

When I call `export_sheet()` on a sheet in which one cell is blank, the cells to the right of it move left by one,
so that every value then stands under the wrong heading.
"""
TIED = ["first.py", "second.py", "third.py"]


@pytest.fixture
def sheets(project):
    project.write("export.py", "def export_sheet(sheet):\n    return sheet\n")
    for path in TIED:
        project.write(path, "def pad(cell):\n    return cell\n")
    return project


def files(project, query=REPORT):
    return list(dict.fromkeys(hit.path for hit in search(project.workspace.code, query, 20).hits))


def change(project, subject, *paths):
    for path in paths:
        project.write(path, "def pad(cell):\n    return (cell)\n")
    project.commit(subject)


def call_down_to(project, module):
    project.write("export.py", "from rows import join\n\n\ndef export_sheet(sheet):\n    return join(sheet)\n")
    project.write("rows.py", f"from {module} import pad\n\n\ndef join(row):\n    return pad(row)\n")


def test_a_file_two_calls_below_what_a_report_names_rises(sheets):
    call_down_to(sheets, "third")
    assert [path for path in files(sheets) if path in TIED] == ["third.py", "first.py", "second.py"]


def test_a_file_that_a_similar_commit_changed_rises_as_soon_as_it_is_committed(sheets):
    sheets.commit()
    change(sheets, "Add brackets", "second.py")
    assert files(sheets) == ["export.py", *TIED]
    change(sheets, "Keep a blank cell", "third.py")
    assert files(sheets) == ["export.py", "third.py", "first.py", "second.py"]


def test_a_commit_of_many_files_is_ignored(sheets):
    sheets.commit()
    change(sheets, "Keep a blank cell", "third.py", *(f"z{number}.py" for number in range(20)))
    assert files(sheets)[:4] == ["export.py", *TIED]


def test_a_short_query_is_ranked_without_past_commits(sheets):
    sheets.commit()
    change(sheets, "Keep a blank cell", "third.py")
    assert files(sheets, "blank cell") == TIED


def test_hints_never_displace_the_best_match(sheets):
    sheets.commit()
    text = "def trim():\n    return 'the export drops a blank cell, so cells move left{}'\n"
    sheets.write("best.py", text.format(" under the wrong heading"))
    sheets.commit("Trim")
    sheets.write("close.py", text.format(" under the heading"))
    sheets.commit("Keep a blank cell")
    assert files(sheets, REPORT.replace("`export_sheet()`", "it"))[:2] == ["best.py", "close.py"]
