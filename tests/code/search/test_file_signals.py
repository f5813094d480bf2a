"""Of files that match a topic alike, the one that is named for it, full of it or much used comes first."""

import pytest

from ctxls.code.service.search import search

BODY = 'def run():\n    return "configuration loading"\n'


def best_file(project, query):
    return search(project.workspace.code, query).hits[0].path


@pytest.mark.parametrize(("other", "wanted"), [("a.py", "config.py"), ("a_loader_pool.py", "loader.py")])
def test_the_file_whose_name_the_query_covers(project, other, wanted):
    project.write(other, BODY)
    project.write(wanted, BODY)
    assert best_file(project, "loading of configuration") == wanted


def test_the_file_with_more_passages_on_the_topic(project):
    project.write("a.py", "def one():\n    retry\n    retry\n\n\ndef two():\n    other\n    other\n")
    project.write("b.py", "def one():\n    retry\n    other\n\n\ndef two():\n    retry\n    other\n")
    assert best_file(project, "retries") == "b.py"


def test_the_file_that_others_use_as_edits_change_it(project):
    project.write("a.py", BODY)
    project.write("b.py", BODY)
    for used in "ba":
        project.write("main.py", f"from {used} import run\n\nrun()\n")
        assert best_file(project, "loading of configuration") == f"{used}.py"


def test_a_report_is_ranked_without_them(project):
    project.write("a.py", BODY)
    project.write("b.py", BODY)
    project.write("main.py", "from b import run\n\nrun()\n")
    assert best_file(project, "loading of configuration" + " is very slow" * 10) == "a.py"


def test_a_message_with_its_values_filled_in_beats_a_central_file(project):
    project.write("core.py", "".join(f"def step{n}(worker, free, pool):\n    left = 1\n" for n in range(5)))
    project.write("main.py", "from core import step0\n\nstep0()\n")
    project.write("z.py", 'def take(n):\n    raise OSError(f"pool has no free worker left after {n}")\n')
    assert best_file(project, "pool has no free worker left after 30s") == "z.py"
