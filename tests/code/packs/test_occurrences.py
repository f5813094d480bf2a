"""No answer about a name's uses leaves out a line that holds the name."""

import json
import os
import re

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.code.graph import occurrences

HELPERS = "def tidy_up(text):\n    return text\n"
HOLDERS = {
    "Page.vue": ("<template>\n{{ tidy_up(name) }}\n</template>\n", 2),
    "templates/page.html": ("<p>\n{{ name|tidy_up }}</p>\n", 2),
    "study.ipynb": (json.dumps({"cells": [{"source": "a = 1\ntidy_up(a)"}]}), 1),
    "jobs.py": ("import os\nJOB = 'helpers.tidy_up'\n", 2),
    "setup.cfg": ("[entry_points]\r\ntidy = helpers:tidy_up\r\n", 2),
    "dist/made.py": ("\n\nNAMES = ['tidy_up']\n", 3),
    "large.py": ("x = 1\n" * 200_000 + "tidy_up(x)\n", 200_001),
    "large.txt": (("x\n" * 300_000 + "tidy_up\n").encode("utf-16"), 300_001),
    "bundle.js": ("function a(){" + "b();" * 3000 + "tidy_up()}", 1),
    "说明.md": ("先调用tidy_up再保存\n", 1),
    "with space/a (copy).txt": ("see tidy_up\n", 1),
}


@pytest.mark.parametrize("path", HOLDERS)
def test_a_name_that_occurs_elsewhere_is_never_said_to_be_unused(project, path):
    content, line = HOLDERS[path]
    project.write("helpers.py", HELPERS)
    assert "Callers: none found." in project.commit().pack("tidy_up")
    project.write(path, content)
    pack = project.pack("tidy_up")
    assert "none found" not in pack
    assert f"## Other occurrences of `tidy_up`: 1 line in 1 file\n{path}:{line}" in pack
    project.commit("More").write("helpers.py", "")
    assert f"tidy_up (removed): 1 other occurrence\n  {path}:{line} (other)" in project.pack("@changes")


def test_a_longer_word_or_another_case_is_no_occurrence(project):
    project.write("helpers.py", HELPERS)
    project.write("notes.txt", "tidy_up_all untidy_up Tidy_Up tidy_up2 tidy_upé étidy_up ntidy_up\n")
    project.write(".env", "HANDLER=tidy_up\n")
    assert "Callers: none found." in project.pack("tidy_up")


def test_the_command_counts_them_and_lists_them_all_on_request(project):
    project.write("job.py", "class Job:\n    def work(self): ...\nJob().work()\n")
    project.write("use.py", "def start(job, run):\n" + "    run(job.work)\n" * 6)
    done = project.run("callers", "Job.work")
    assert done.stdout == "job.py:3 (top level)\n"
    assert "6 lines in 1 file\nuse.py:2 start (other)  run(job.work)\n" in done.stderr
    assert "(2 more: add --all.)" in done.stderr
    places = [("job.py", 3), *(("use.py", line) for line in range(2, 8))]
    listed = project.out("callers", "Job.work", "--all").splitlines()
    assert [each.split()[0] for each in listed] == [f"{path}:{line}" for path, line in places]
    call = {"path": "job.py", "line": 3, "caller": "(top level)", "certainty": "resolved", "kind": "call"}
    assert project.json("callers", "Job.work") == [call]
    count = "Other occurrences of `work`: 6 lines in 1 file. Add --all to list them.\n"
    assert project.run("callers", "Job.work", "--json").stderr == count
    everything = project.json("callers", "Job.work", "--all")
    assert [(each["path"], each["line"]) for each in everything] == places
    assert everything[1] == {
        "path": "use.py",
        "line": 2,
        "caller": "start",
        "certainty": "possible",
        "kind": "occurrence",
    }


def test_an_agent_with_only_the_tool_gets_every_line_page_by_page(project):
    project.write("my code/helpers.py", HELPERS + "tidy_up('')\n")
    project.write("table.txt", "row: tidy_up\n" * 120)
    text = project.workspace.tools.call("get_project_context", {"scope_name": "tidy_up"})
    assert "120 lines in 1 file\n(For all of them, ask for" in text
    seen, pages = [], 0
    while more := re.search(r"ask for (@uses.*)\)", text):
        text = project.workspace.tools.call("get_project_context", {"scope_name": more[1], "max_tokens": 500})
        seen += re.findall(r"^([^#(]+:\d+) \((\w+)\)", text, re.MULTILINE)
        pages += 1
    expected = [("my code/helpers.py:1", "definition"), ("my code/helpers.py:3", "resolved")]
    assert [(place.split("\n")[-1], mark) for place, mark in seen] == expected + [
        (f"table.txt:{line}", "other") for line in range(1, 121)
    ]
    assert pages > 2


def test_a_name_with_no_definition_or_several_is_listed_as_a_word(project):
    project.add("--- a.py\ndef run(): gone()\n--- b.py\ndef run(): ...\n")
    assert "`gone` stands in 1 line" in project.pack("@uses:gone")
    assert project.pack("@uses:run").endswith("a.py:1  def run(): gone()\nb.py:1  def run(): ...")
    for scope, words in (("@uses", "needs a name"), ("@uses/9:run", "has 2 lines"), ("@uses:no/file.py", "Nothing is")):
        with pytest.raises(CtxlsError, match=words):
            project.pack(scope)


def test_a_file_is_known_by_its_module_name_and_a_constructor_by_its_class(project):
    project.write("billing.py", "class Invoice:\n    def __init__(self): ...\n")
    project.write("app.yaml", "module: billing\nmodel: Invoice\n")
    assert "app.yaml:1  module: billing" in project.commit().pack("billing.py")
    assert "app.yaml:2  model: Invoice" in project.pack("Invoice.__init__")
    project.git("mv", "billing.py", "bills.py")
    assert "billing.py is gone, and its name stands at app.yaml:1" in project.pack("@changes")


def test_files_that_could_not_be_searched_are_named(project, monkeypatch):
    monkeypatch.setattr(occurrences, "_MOST_BYTES", 1_100_000)
    project.write("helpers.py", HELPERS)
    project.write("huge.csv", "1,2,3\n" * 200_000)
    project.write("broken.py", b"\0\1\2" * 99 + b"tidy_up()")
    project.write("logo.png", b"\0tidy_up")
    project.commit()
    project.replace("helpers.py", "return text", "return None")
    for scope in ("tidy_up", "@uses:tidy_up", "@changes"):
        assert "Not searched: broken.py (it is binary), huge.csv (it is too large)." in project.pack(scope)
    assert "none found" not in project.pack("tidy_up")
    assert "Not searched: broken.py (it is binary)." in project.run("callers", "tidy_up", "--json").stderr


def test_what_a_sparse_checkout_leaves_out_is_named(project):
    project.write("helpers.py", HELPERS)
    project.write("web/page.html", "{{ tidy_up }}\n")
    project.commit().git("sparse-checkout", "set", "docs")
    assert "Not searched: web/ (the sparse checkout" in project.pack("tidy_up")
    project.git("sparse-checkout", "disable")
    assert "Not searched" not in project.pack("tidy_up")


def test_a_pack_that_stops_counting_a_common_word_says_so_and_the_list_is_whole(project):
    project.write("helpers.py", HELPERS)
    for number in range(4):
        project.write(f"table{number}.txt", "tidy_up\n" * 100 + "padding\n" * 70_000)
    pack = project.pack("tidy_up")
    assert "`tidy_up`: at least 300 lines (the word is common, so counting stopped)" in pack
    assert "400 other lines" in project.pack(re.search(r"For all of them, ask for (.*)\)", pack)[1])


def test_a_cached_pack_lasts_until_an_occurrence_comes_or_goes(project):
    project.write("helpers.py", HELPERS)
    project.write("large.txt", "x\n" * 600_000)

    def pack():
        return project.workspace.packs.pack("scoped", "tidy_up", None)

    pack()
    project.write("page.html", "nothing yet\n")
    assert pack().cached
    project.write("page.html", "{{ tidy_up }}\n")
    assert "page.html:1" in pack().text
    project.write("large.txt", "x\n" * 600_000 + "tidy_up\n")
    assert "large.txt:600001" in pack().text
    for path in ("page.html", "large.txt"):
        os.remove(project.root / path)
    assert "none found" in pack().text


async def test_unsaved_text_is_searched_in_place_of_the_saved(project, open_window):
    project.write("helpers.py", HELPERS)
    project.write("page.html", "<p>\n{{ tidy_up }}\n")
    window = await open_window(project)
    assert "page.html:2  {{ tidy_up }}" in await window.text("tidy_up")
    window.open("page.html")
    window.type_above("page.html", "<p>", "<b>\n")
    assert "1 line in 1 file\npage.html:3 (unsaved)  {{ tidy_up }}" in await window.text("tidy_up")
