"""The generous and the strict detection of rules both meet thresholds over model-labelled sentences."""

import tomllib
from pathlib import Path

from ctxls.task.prompts.rule_keywords import may_direct
from ctxls.task.prompts.rule_suggestions import lasting_rules

_LABELLED = tomllib.loads(Path(__file__).with_name("labelled_sentences.toml").read_text("utf-8"))
LASTING, PASSING, OTHER = (_LABELLED[label].splitlines() for label in ("lasting", "passing", "other"))


def share(test, sentences):
    return sum(bool(test(each)) for each in sentences) / len(sentences)


def test_nearly_all_that_is_suggested_is_a_lasting_rule_and_many_such_are_suggested():
    suggested = list(filter(lasting_rules, LASTING + PASSING + OTHER))
    assert share(LASTING.__contains__, suggested) >= 0.9
    assert share(lasting_rules, LASTING) >= 0.5


def test_nearly_all_that_directs_the_agent_stays_when_not_all_fits_and_most_else_may_go():
    assert share(may_direct, LASTING + PASSING) >= 0.95
    assert share(may_direct, OTHER) <= 0.5


def test_a_suggestion_is_one_whole_sentence_of_the_users():
    text = "Add tax, e.g. VAT. Never call `a. b` in v1.2 code!\n- always use tabs\n2. 好的。不要修改接口。谢谢"
    assert lasting_rules(text) == ["Never call `a. b` in v1.2 code!", "always use tabs", "不要修改接口。"]
