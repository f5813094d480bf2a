import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.base.tokens.counter import ESTIMATOR, Vocabulary
from tests.support.project import REPOSITORY
from tests.support.quick import examples
from tests.support.vocabulary import VOCABULARY

SAMPLES = {
    "python": (REPOSITORY / "ctxls/base/storage/database.py").read_text(),
    "typescript": (REPOSITORY / "client-vscode/src/tools.ts").read_text(),
    "english": (REPOSITORY / "docs/tasks.md").read_text(),
    "chinese": "请重构计费模块，但是不要改动公共接口。所有金额必须以分为单位保存，提交之前确保测试全部通过。" * 5,
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_estimate_errs_high(kind):
    counter = Vocabulary().counter()
    assert counter.source == "counted"
    assert 1 <= ESTIMATOR.count(SAMPLES[kind]) / counter.count(SAMPLES[kind]) < 1.8


def test_counts_equal_those_of_tiktokens_own_encoding_and_stay_within_the_upper_bound():
    counter, encode = Vocabulary().counter(), tiktoken.get_encoding("o200k_base").encode_ordinary
    assert [counter.count(text) for text in SAMPLES.values()] == [len(encode(text)) for text in SAMPLES.values()]
    pieces = st.sampled_from(
        [" ", "\n", "\t", "'S", "'ll", "/", "Ab", "12", "é", "😀", "\x1c", "\x85", "\ud800", "<|endoftext|>"]
    )

    @settings(max_examples=examples(500))
    @given(st.lists(pieces | st.text(max_size=8), max_size=20).map("".join))
    def check(text):
        assert len(encode(text)) == counter.count(text) <= counter.upper_bound(text)

    check()


def test_a_command_loads_the_vocabulary_only_when_it_first_counts():
    counter, text = Vocabulary(short_lived=True).counter(), SAMPLES["chinese"]
    assert counter.upper_bound(text) == len(text.encode())
    assert counter.cheapest() is ESTIMATOR
    assert counter.count(text) == Vocabulary().counter().cheapest().count(text)
    assert counter.cheapest().source == "counted"


def test_a_damaged_vocabulary_gives_estimates(tmp_path, monkeypatch):
    for file in VOCABULARY.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes()[:1000])
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    assert Vocabulary().counter().source == "estimated"
