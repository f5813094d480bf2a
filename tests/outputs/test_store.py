import errno
import hashlib
import io
import math
import os

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import MASK
from ctxls.base.settings import Settings
from ctxls.outputs.store import OutputStore, PartialOutput
from ctxls.outputs.stream_trimming import trim_stream
from ctxls.outputs.trimming import trim
from tests.outputs.samples import log
from tests.support.made_up_secrets import TOKEN


def _no_state():
    raise CtxlsError("Cannot keep state.")


def test_a_reference_is_stable_and_the_owners_alone(store, tmp_path):
    assert store.put("é") == store.put("é".encode()) != store.put("e")
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "workspaces/shop").rglob("*")} == {0o700, 0o600}


def test_another_workspaces_reference_is_found(store, tmp_path):
    assert OutputStore(lambda: tmp_path / "workspaces/other").get(store.put("hello")) == b"hello"


def test_unwritable_state_spools_where_any_reader_looks(store):
    assert store.get(OutputStore(_no_state).put("hello")) == b"hello"


def test_nothing_is_cut_when_the_spool_is_not_private_either(temporary):
    spool = temporary / f"ctxls-outputs-{os.getuid()}"
    spool.mkdir()
    spool.chmod(0o777)
    result = trim(log(900), OutputStore(_no_state), Settings())
    assert (result.text, result.ref, list(spool.iterdir())) == (log(900), None, [])


def test_a_disk_that_fills_up_lets_everything_through(store, monkeypatch, tmp_path):
    write = PartialOutput.write

    def until_full(output, data):
        if output.file.tell() > 5_000_000:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(output, data)

    monkeypatch.setattr(PartialOutput, "write", until_full)
    blocks, out = [bytes([65 + n]) * 1_000_000 for n in range(9)], io.BytesIO()
    trim_stream(iter(blocks), out, store, Settings())
    assert out.getvalue() == b"".join(blocks)
    assert not list(tmp_path.rglob("draft-*"))


@pytest.mark.parametrize("filler", [900, 120_000])
def test_a_reference_is_exact_but_for_masked_secrets_and_no_file_holds_them(store, tmp_path, filler):
    data = log(filler).encode() + f"\nsent {TOKEN}\r\npassword: hunter2\n".encode() + b"\xff\x00"

    def blocks():
        yield from (data[:-50], data[-50:])  # which cuts the token in two
        assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    ref = trim_stream(blocks(), io.BytesIO(), store, Settings(), command="make").trimmed.ref
    assert store.get(ref) == data.replace(TOKEN[4:].encode(), MASK.encode()).replace(b"hunter2", MASK.encode())
    assert not list(tmp_path.rglob("draft-*"))


def test_output_that_was_stored_unmasked_is_served_masked(store, tmp_path):
    data = f"sent {TOKEN}\n".encode()
    file = next(tmp_path.rglob(store.put("newer")[4:])).with_name(hashlib.sha256(data).hexdigest()[:12])
    file.write_bytes(data)
    os.utime(file, (1, 1))
    assert store.get(file.name) == f"sent ghp_{MASK}\n".encode()
    assert f"sent ghp_{MASK}" in store.page(file.name)
    assert store.page(file.name, pattern=TOKEN).startswith("[No match")


def test_each_bad_reference_says_what_is_wrong(store, tmp_path):
    expired, damaged = store.put("old"), store.put("torn")
    store.prune(math.inf, 0, math.inf, [damaged])
    next(tmp_path.rglob(damaged[4:])).write_bytes(b"")
    problems = {"../tasks.db": "not a reference", "ref:" + "0" * 12: "unknown", expired: "expired", damaged: "damaged"}
    for ref, problem in problems.items():
        with pytest.raises(CtxlsError, match=problem):
            store.get(ref)
    assert store.get(store.put("old")) == b"old"


def test_a_search_is_numbered_and_paged(store):
    ref = store.put(log(100))
    first = store.page(ref, limit=1, pattern=r"request \d5 ")
    assert first.splitlines() == [
        "16:worker 1 handled request 15 in 55 ms",
        rf"[More matches: ctxls ref {ref} --grep 'request \d5 ' --offset 26]",
    ]
    assert store.page(ref, 97, pattern=r"request \d5 ").startswith("[No match")


def test_a_search_takes_plain_text_and_looks_across_the_pieces_of_a_line(store):
    page = store.page(store.put("x" * 7997 + "total(" + "x" * 90_000), pattern="total(")
    assert page.count("total(") == 1
    assert len(page) < 600


def test_a_page_of_binary_data_is_bounded_and_printable(store):
    page = store.page(store.put(b"\x00\xff" * 100_000))
    assert page.startswith(r"\x00\xff")
    assert len(page) < 33_000


@pytest.mark.parametrize(("offset", "limit"), [(0, 5), (1, 0), (4, 5)])
def test_a_page_outside_the_output_is_refused(store, offset, limit):
    with pytest.raises(CtxlsError, match="offset"):
        store.page(store.put(log(3)), offset, limit)
