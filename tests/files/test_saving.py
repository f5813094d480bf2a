"""Files as people have them."""

import pytest

from ctxls.errors import CtxlsError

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
        SOURCE.encode("gbk"),
    ],
    ids=["crlf", "cr", "no final newline", "bom", "utf-16", "utf-16-be", "gbk"],
)
def test_it_reads_as_a_clean_file_does(project, data):
    project.write("我的 代码/购物车.py", SOURCE)
    clean = project.pack("总价")
    assert "checkout" in clean
    project.write("我的 代码/购物车.py", data)
    assert project.pack("总价") == clean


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
