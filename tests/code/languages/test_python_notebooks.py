"""Tests the Python cells of notebooks. `tests/support/marks.py` explains the `@calls` marks."""

import json

import pytest

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def cell(source, kind="code"):
    outputs = [{"data": {"application/json": {"source": ["fit()"]}}}]
    return {"cell_type": kind, "outputs": outputs, "source": source.splitlines(keepends=True)}


def notebook(*cells, language="python", indent=1):
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, indent=indent)


def test_cells_share_their_names_and_keep_the_lines_of_the_file(project):
    project.write("model.py", "def fit(): ...\n")
    text = notebook(
        cell("fit()  # @not fit .", "markdown"),
        cell("%matplotlib inline\nfiles = !ls\nfrom model import fit"),
        cell("def half(:\n"),
        cell('def train():\n    print("é")\n\n    return fit()  # @calls fit .'),
        cell("%%bash\nfit()  # @not fit ."),
        cell("%%time\nif True:\n    !ls\n    %time train()  # @calls train ."),
    )
    project.write("study.ipynb", text)
    check_marks(project)
    (train,) = extract("study.ipynb", text).definitions
    assert "def train" in text.split("\n")[train.line - 1]
    assert "return fit()" in text.split("\n")[train.end - 1]
    assert "return fit()" in project.pack("train")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"cells": [1]}',
        notebook(cell("fit()"))[:-9],
        notebook(cell("fit()"), language="R"),
        notebook(cell("a = 1\nfit()"), indent=None),
    ],
)
def test_what_cannot_be_read_line_by_line_as_python_gives_no_calls(text, caplog):
    assert not extract("odd.ipynb", text).uses
    assert not caplog.text
