"""The files that repeat the protocol or list the tools are what the generator makes of them."""

import json

from ctxls.tools.calling.tool import EditorListing
from tests.generate import COMMAND, tool_lists
from tests.generate.files import stale_files


def test_no_generated_file_is_stale():
    stale = list(stale_files())
    assert not stale, f"Run `{COMMAND}`, and commit {', '.join(stale)}."


def test_a_new_tool_gets_its_english_texts_until_it_is_translated(monkeypatch):
    listing = EditorListing("Count Lines", "The lines of a file", reference="countLines", icon="list-ordered")
    monkeypatch.setitem(tool_lists.EDITOR_TOOLS, "count", tool_lists.EDITOR_TOOLS["read_ref"]._replace(editor=listing))
    english, chinese = json.loads(tool_lists.english_texts()), json.loads(tool_lists.chinese_texts())
    assert english["tool.count.displayName"] == chinese["tool.count.displayName"] == "Count Lines"
    assert chinese["tool.read_ref.displayName"] == "读取引用"
    assert json.loads(tool_lists.manifest())["contributes"]["languageModelTools"][-1]["icon"] == "$(list-ordered)"
