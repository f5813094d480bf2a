"""A file reads the same whatever its encoding and line ends, and one that is skipped says why."""

import pytest

from ctxls.base.errors import CtxlsError

SOURCE = '''# 购物车模块：负责计算订单的总金额，并且根据客户所在的地区加上相应的税费。
def 总价(items):
    """计算所有商品的总价格，结果以分为单位返回。"""
    return sum(items)


def checkout():
    return 总价([])
'''


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.rstrip().encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.encode("utf-16"),
        b"\xfe\xff" + SOURCE.replace("\n", "\r\n").encode("utf-16-be"),
    ],
    ids=["crlf", "cr", "no final newline", "bom", "utf-16", "utf-16-be"],
)
def test_it_reads_as_a_clean_file_does(project, data):
    project.write("我的 代码/购物车.py", SOURCE)
    clean = project.pack("总价")
    assert "checkout" in clean
    project.write("我的 代码/购物车.py", data)
    assert project.pack("总价") == clean


@pytest.mark.parametrize(
    ("path", "text", "encoding"),
    [
        ("a.py", "# -*- coding: koi8-r -*-\nA = 'Да'\n", "koi8-r"),
        ("a.py", "#!/usr/bin/env python\n# vim: set fileencoding=iso-8859-7 :\nA = 'Ναι'\n", "iso-8859-7"),
        ("a.rb", "# encoding: Shift_JIS\nA = '日本'\n", "shift_jis"),
        ("a.xml", '<?xml version="1.0" encoding="windows-1251"?>\n<a>Да</a>\n', "cp1251"),
        ("a.html", '<meta charset="iso-8859-2">\n<p>Łódź</p>\n', "iso-8859-2"),
        ("a.py", "HEADER = 'text/html; charset=koi8-r'\nA = 'é'\n", "utf-8"),
        ("a.py", "A = 1\n" * 50_000 + "B = 'é'\n", "utf-8"),
        ("a.py", "RED = '\x1b[31m'\n", "utf-8"),
        ("a.py", "A = 1\n\x0c\nB = '~{<:Ky~}'\n", "utf-8"),
    ],
    ids=["python", "vim", "ruby", "xml", "html", "only mentioned", "late", "escape", "form feed"],
)
@pytest.mark.parametrize("settings", ["", 'encoding = "gbk"'])
def test_a_declared_encoding_and_valid_utf8_are_no_guess(project, path, text, encoding, settings):
    project.write(".ctxls.toml", settings)
    project.write(path, text.encode(encoding))
    last = text.count("\n")
    pack = project.pack(f"{path}:{last}-{last}")
    assert text.split("\n")[-2] in pack
    assert "guess" not in pack


def test_every_answer_says_when_the_encoding_is_a_guess(project):
    project.write("a.py", SOURCE.encode("gbk"))
    project.commit()
    project.write("a.py", SOURCE.replace("sum(", "max(").encode("gbk"))
    assert "计算所有商品的总价格" in project.pack("总价")
    answers = [project.pack(scope) for scope in ("总价", "@changes")]
    answers += [project.run("search", "checkout").stderr, project.pack("", mode="full")]
    assert [each for each in answers if "the encoding of a.py (gb18030) is a guess" not in each] == []
    assert "a.py:8 (resolved) (encoding guessed)  return" in project.pack("@uses:总价")
    project.write(".ctxls.toml", 'encoding = "gbk"')
    assert "guess" not in project.pack("总价")


def test_a_setting_names_the_encoding_of_a_short_file_and_leaves_unicode_alone(project):
    project.write("a.py", "A = '总价'\n".encode("gbk"))
    project.write("b.py", "B = '价格'\n")
    project.pack("A")
    project.write(".ctxls.toml", 'encoding = "gbk"')
    assert "A = '总价'" in project.pack("A")
    assert "B = '价格'" in project.pack("B")


@pytest.mark.parametrize(
    ("path", "data", "words"),
    [
        ("a.py", bytes(range(256)) * 8, "binary"),
        ("a.png", b"x", "binary"),
        ("a.js", b"function a(){" + b"b();" * 3000 + b"}", "minified"),
        ("a.py", b"a = 1\n" * 200_000, "larger than max_file_bytes"),
    ],
    ids=["binary", "image", "minified", "oversized"],
)
def test_asking_for_a_skipped_file_says_why(project, path, data, words):
    project.write(path, data)
    for scope in (path, f"{path}:1"):
        with pytest.raises(CtxlsError, match=words):
            project.pack(scope)
