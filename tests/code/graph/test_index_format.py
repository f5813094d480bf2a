"""The index's format changes with whatever decides what is stored, and with nothing else."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ctxls
from ctxls.code.graph.index.format_hash import SOURCE_FOLDERS, hash_format

PACKAGE = Path(ctxls.__file__).parent
LIST_MODULES = """
import pkgutil, sys
from ctxls.code.graph.index import indexer, workers
from ctxls.code.languages import all_languages
for each in all_languages():
    pkgutil.resolve_name(each.reader)
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("ctxls.")), sep="\\n")
"""


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "ctxls", ignore=shutil.ignore_patterns("__pycache__"))


def test_another_installation_of_the_same_code_has_the_same_format(copy):
    schema = copy / "code/graph/index/schema.py"
    schema.write_bytes(schema.read_bytes().replace(b"\n", b"\r\n"))
    (copy / "code/languages/.#facts.py").write_text("an editor's lock")
    (copy / "code/search/query.py").write_text("# nothing here is stored")
    assert hash_format(str(copy), [*reversed(sys.path), "/no/such/folder"]) == hash_format(str(PACKAGE), sys.path)


@pytest.mark.parametrize("path", ["code/languages/zig/__init__.py", "base/secrets/__init__.py"])
def test_a_new_language_or_changed_masking_changes_it(copy, path):
    (copy / path).parent.mkdir(exist_ok=True)
    (copy / path).write_text("CHANGED = True\n")
    assert hash_format(str(copy), []) != hash_format(str(PACKAGE), [])


def test_a_grammar_of_another_version_changes_it_and_another_library_does_not(tmp_path):
    def format_with(distribution):
        (tmp_path / distribution / f"{distribution}.dist-info").mkdir(parents=True)
        return hash_format(str(PACKAGE), [str(tmp_path / distribution)])

    assert format_with("tree_sitter_go-0.25.0") != format_with("tree_sitter_go-0.25.1")
    assert format_with("rich-14.0") == format_with("rich-14.1")


def test_all_the_code_that_indexing_loads_is_hashed():
    loaded = subprocess.check_output([sys.executable, "-c", LIST_MODULES], text=True).splitlines()
    paths = {Path(file).relative_to(PACKAGE).as_posix() for file in loaded}
    unhashed = {path for path in paths if not path.startswith(tuple(f"{each}/" for each in SOURCE_FOLDERS))}
    assert unhashed == {"code/__init__.py", "code/graph/__init__.py"}
