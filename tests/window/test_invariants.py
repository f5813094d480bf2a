"""Over random conversations: the ceiling, the pairing, and invariants 2, 3 and 6."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.chat import prose, text_of, without_marks

SIZES = st.sampled_from([0, 10, 40, 150, 400, 1500, 9000])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["user", "rule", "reply", "write", "edit task"]), SIZES),
    st.tuples(st.sampled_from(["bash", "read", "fail"]), st.lists(SIZES, min_size=1, max_size=6)),
    st.tuples(st.just("phase"), st.sampled_from(["plan", "execute", "verify"])),
)


def take(chat, kind, size, tag):
    """Returns the texts that it added, and the rule."""
    if kind in ("phase", "edit task"):
        chat.memory.edit_task(*(("phase", size) if kind == "phase" else ("goal", f"Goal {tag}")))
        return [], None
    if kind in ("user", "rule"):
        rule = f"Never touch the {tag} table." if kind == "rule" else None
        text = f"Here is {tag}.\n\n{prose(size // 2, tag)}\n\n{rule or ''}\n\n{prose(size // 2, tag)}".strip()
        chat.user(text)
        return [text], rule
    if kind in ("reply", "write"):
        text = f"About {tag}.\n{prose(size, tag)}"
        chat.reply(text) if kind == "reply" else chat.call(("Write", {"file_path": "a.txt", "content": text}, "ok"))
        return [text], None
    texts = [
        f"{'ValueError: bad value' * (kind == 'fail')}\n{tag}.{at}\n{prose(each, tag)}" for at, each in enumerate(size)
    ]
    call = ("Read", {"file_path": "a.txt"}) if kind == "read" else ("bash", {"command": "make"})
    chat.call(*((*call, text) for text in texts), say=f"Running {tag}.", thinking=f"Thinking of {tag}.")
    return [*texts, f"Running {tag}."], None


def test_random_conversations(new_chat):
    @settings(max_examples=30)
    @given(st.sampled_from([3_000, 8_000, 20_000]), st.lists(STEPS, min_size=15, max_size=40))
    def check(window, steps):
        chat, numbers = new_chat(window), itertools.count()
        count = chat.memory._workspace.vocabulary.counter().count
        chat.user("Start.")
        added, rules, previous = [], [], []
        for kind, size in steps:
            slides = len(chat.slides)
            texts, rule = take(chat, kind, size, f"t{next(numbers)}x")
            added += texts
            rules += filter(None, [rule])
            request = without_marks(chat.build())
            text = text_of([[each.get("content"), each.get("tool_calls")] for each in request])
            assert count(text) <= chat.memory.usage.total * 1.02 + 20 * len(request)
            assert chat.memory.usage.total <= 0.7 * window
            assert chat.memory.constraints == rules
            assert all(each in text for each in rules)
            assert len(chat.slides) > slides or request[: len(previous)] == previous
            previous = request
        reachable = chat.reachable()
        assert [each[:40] for each in added if each not in reachable] == []
        chat.memory.close()

    check()
