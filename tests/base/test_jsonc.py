"""Tests the reading of a host's JSON config."""

import pytest

from ctxls.base.formats.jsonc import read_json_config


def test_comments_trailing_commas_and_a_byte_order_mark_are_accepted(tmp_path):
    (file := tmp_path / "settings.json").write_text('\ufeff// mine\n{"a": ["http://x", /* b */ 2,],}', encoding="utf-8")
    assert read_json_config(file) == {"a": ["http://x", 2]}


@pytest.mark.parametrize("text", ["", "[1]", '{"a": 1', "{} {}", "[" * 100_000], ids=range(5))
def test_anything_but_one_object_reads_as_empty(tmp_path, text):
    (file := tmp_path / "settings.json").write_text(text)
    assert read_json_config(file) == {}


def test_a_missing_file_or_a_folder_reads_as_empty(tmp_path):
    assert read_json_config(tmp_path / "missing.json") == read_json_config(tmp_path) == {}
