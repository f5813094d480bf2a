"""The budget is hard, for any cap, mode and scope."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.code.packs.layout import CapTooSmall
from tests.support.project import REPOSITORY
from tests.support.quick import examples

RULE = "不要改动公共接口。Keep <|endoftext|> as it is."


@pytest.mark.parametrize("counted", [True, False])
def test_every_pack_keeps_its_cap_its_constraints_and_whole_lines(project, request, monkeypatch, tmp_path, counted):
    if counted:
        request.getfixturevalue("shared")
    else:
        monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    for pattern in ("ctxls/**/*.py", "client-vscode/src/**/*.ts"):
        for file in REPOSITORY.glob(pattern):
            project.write(file.relative_to(REPOSITORY), file.read_bytes())
    project.write("odd.py", "def odd():\n" + "    s = '😀日本語 ``` ' * 3\n" * 80 + f"    return '{'x1' * 3000}'\n")
    project.commit()
    project.replace("odd.py", "* 3", "* 4")
    workspace = project.workspace
    workspace.task_editor.edit("constrain", RULE, "", "test")
    count = workspace.vocabulary.counter().count
    files = workspace.code.answer(lambda snapshot: [each for each in snapshot.graph.files("") if each.lines])
    lines = {line for each in files for line in project.read(each.path).split("\n")}
    scopes = st.sampled_from(files).flatmap(
        lambda file: st.one_of(
            st.sampled_from([file.path, file.path.rpartition("/")[0] or ".", "odd", "@changes"]),
            st.integers(1, file.lines).map(lambda line: f"{file.path}:{line}"),
            st.integers(1, file.lines).map(lambda line: f"{file.path}:{line}-{line + 40}"),
        )
    )

    @settings(max_examples=examples(250))
    @given(st.sampled_from(["scoped", "scoped", "brief", "full"]), scopes, st.integers(1, 400) | st.integers(1, 16_000))
    def check(mode, scope, cap):
        try:
            pack = workspace.packs.pack(mode, scope, cap, wait=False)
        except CapTooSmall as error:
            needed = int(re.search(r"at least ([\d,]+)", str(error))[1].replace(",", ""))
            assert cap < needed < 150
            cap, pack = needed, workspace.packs.pack(mode, scope, needed, wait=False)
        assert pack.tokens == count(pack.text) <= cap
        assert RULE in pack.text
        for _, code in re.findall(r"^(`{3,})(?:python|typescript)\n(.*?)\n\1$", pack.text, re.MULTILINE | re.DOTALL):
            assert lines.issuperset(row.partition("\t")[2] for row in code.split("\n"))

    check()


def test_it_shrinks_from_body_to_signature_and_says_how_to_get_the_rest(project):
    body = "".join(f"    total += weight * {number}\n" for number in range(200))
    project.write("a.py", f"def price(weight):\n{body}")
    assert body in re.sub(r"(?m)^\d+\t", "", project.pack("price"))
    left_out = re.search(r"Left out: (\S+)\. ", project.pack("price", cap=300))[1]
    assert "weight * 199" in project.pack(left_out)
    assert "def price(weight)\n(Body left out" in project.pack("price", cap=50)
