import pytest

from ctxls import CtxlsError

LETTERS = """
    --- letters.txt
    a
    b
    c
"""


def test_a_page_has_line_numbers_and_says_where_to_go_on(project):
    page = project.add(LETTERS).workspace.tools.call("read_file", {"path": "letters.txt", "offset": 2, "limit": 1})
    assert page == "2\tb\n[letters.txt:2-2 of 3. More: offset 3.]"


def test_an_offset_past_the_end_is_refused(project):
    with pytest.raises(CtxlsError, match="has 3 lines"):
        project.add(LETTERS).workspace.tools.call("read_file", {"path": "letters.txt", "offset": 4})
