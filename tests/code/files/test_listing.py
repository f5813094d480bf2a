"""The project's files are those that git and the settings do not leave out."""

import subprocess

import pytest

FILES = """
    --- .gitignore
    *.log
    /out/
    --- app/.gitignore
    *.py
    !kept.py
    --- app/kept.py
    --- app/dropped.py
    --- run.log
    --- out/made.py
    --- lib/out/own.py
    --- node_modules/x/index.js
    --- .env
    --- 文 件.py
"""


def indexed(project):
    return project.workspace.code.answer(lambda snapshot: {each.path for each in snapshot.graph.files("")})


@pytest.mark.parametrize("in_git", [True, False])
def test_ignore_files_hold_with_and_without_a_repository(project, in_git):
    project.add(FILES)
    if in_git:
        project.git("init", "-q")
    assert indexed(project) == {".gitignore", "app/.gitignore", "app/kept.py", "lib/out/own.py", "文 件.py"}


def test_a_tracked_file_counts_even_if_it_is_ignored(project):
    project.add("--- build/tool.py\n").commit()
    project.add("--- .gitignore\nbuild/\n--- build/made.py\n")
    assert indexed(project) == {".gitignore", "build/tool.py"}


def test_settings_include_and_exclude(shop):
    shop.write(".ctxls.toml", 'include = ["shop/"]\nexclude = ["c*.py"]')
    assert indexed(shop) == {"shop/__init__.py", "shop/tax.py"}


def test_a_submodule_counts_and_a_nested_worktree_does_not(shop, project):
    project.add("--- lib.py\n").commit()
    before = indexed(shop)
    shop.git("submodule", "add", "-q", str(project.root), "deps/lib")
    shop.git("worktree", "add", "-q", "copy")
    assert indexed(shop) - before == {".gitmodules", "deps/lib/lib.py"}


def test_symlink_loops_end(project):
    project.add("--- a/x.py\n")
    (project.root / "a/again").symlink_to("..")
    (project.root / "self.py").symlink_to("self.py")
    assert indexed(project) == {"a/x.py"}


def test_programs_in_a_repositorys_git_config_never_run(shop, tmp_path):
    ran = tmp_path / "ran"
    shop.write(".gitattributes", "*.py filter=x diff=x\n")
    shop.commit("Attributes")
    for key in ("filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external", "core.fsmonitor"):
        shop.git("config", key, f"touch {ran}; cat")
    shop.git("config", "filter.x.required", "true")
    shop.replace("shop/cart.py", "sum(", "max(")
    assert "shop/cart.py (uncommitted)" in shop.pack(mode="brief")
    assert "Uncommitted" in shop.pack("Cart.subtotal")
    assert not ran.exists()


def test_an_ignore_file_that_links_to_nothing_hides_nothing(project):
    project.write("a.py", "")
    (project.root / ".gitignore").symlink_to("gone")
    assert indexed(project) == {"a.py"}


def test_folders_can_nest_deeper_than_calls_can(project):
    folder = project.root
    for _ in range(1_100):
        (folder := folder / "d").mkdir()
    (folder / "deep.py").write_text("def total():\n    return 1\n")
    try:
        assert "return 1" in project.out("context", "scoped", "total")
    finally:
        subprocess.run(["rm", "-rf", project.root / "d"], check=True)  # Python's own removal would recurse
