"""In random conversations the provider takes every request, the ceiling holds, and no rule or text is lost."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.memory.providers.message_building import tool_definition
from tests.support.chat import picture, prose, sent_chat, text_of, without_marks
from tests.support.quick import examples

SIZES = st.sampled_from([0, 10, 40, 150, 400, 1500, 9000])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["user", "rule", "reply", "write", "edit task"]), SIZES),
    st.tuples(st.sampled_from(["bash", "read", "fail"]), st.lists(SIZES, min_size=1, max_size=6)),
    st.tuples(st.sampled_from(["think", "screenshot"]), SIZES),
    st.tuples(st.just("phase"), st.sampled_from(["plan", "execute", "verify"])),
)

# These may change history between slides, where the provider would refuse it otherwise.
DISRUPTION_KINDS = ["tools", "save", "end", "system", "pack", "key", "pause", "search", "found"]
DISRUPTIONS = st.tuples(st.sampled_from(DISRUPTION_KINDS), SIZES)


def take_step(chat, kind, size, tag):
    """Take one step, and return the texts and the rule that it added."""
    if kind in ("phase", "edit task"):
        chat.memory.edit_task(*(("phase", size) if kind == "phase" else ("goal", f"Goal {tag}")))
        return [], None
    if kind == "think":
        chat.call(("bash", {"command": "ls"}, "a.txt"), thinking="Briefly.", full_tokens=size)
        return [], None
    if kind == "screenshot":
        chat.user([picture(chat.api, width=size + 1)])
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
    error = "ValueError: bad value" if kind == "fail" else ""
    texts = [f"{error}\n{tag}.{at}\n{prose(each, tag)}" for at, each in enumerate(size)]
    call = ("Read", {"file_path": "a.txt"}) if kind == "read" else ("bash", {"command": "make"})
    chat.call(*((*call, text) for text in texts), say=f"Running {tag}.", thinking=f"Thinking of {tag}.")
    return [*texts, f"Running {tag}."], None


def disrupt(chat, kind, size, tag):
    if kind == "tools":
        chat.tools = [tool_definition(chat.api, tag, "A tool.", {"type": "object"})]
        chat.tools += (
            [{"type": "web_search_20250305", "name": "web_search"}] if size and chat.api == "anthropic" else []
        )
    elif kind == "save":
        chat.save_and_load()
    elif kind == "end":
        chat.memory.edit_task("end")
    elif kind == "system":
        chat.memory.append({"role": "system", "content": f"Mind {tag}."})
    elif kind == "pack":
        chat.memory.append_pack(f"About {tag}.\n{prose(size // 4)}")
    elif kind == "key":
        chat.call(("bash", {"command": "make"}, "ghp_" + "a1B2c3" * 6), thinking="A key.")
    elif chat.api == "anthropic":
        search = {"type": "server_tool_use", "id": tag, "name": "web_search", "input": {"query": tag}}
        thought = {"type": "thinking", "thinking": f"Thinking of {tag}."}
        if kind == "search":
            chat.call(("bash", {"command": "ls"}, prose(size, tag) or "ok"), thinking="Both.", server=[search])
        else:
            found = [search, *results_for([search], size), thought, {"type": "text", "text": f"So.\n{prose(size)}"}]
            chat.answer({"role": "assistant", "content": [thought, search] if kind == "pause" else found})


def results_for(calls, size):
    page = {"type": "web_search_result", "url": "u", "title": "t", "encrypted_content": "E" * 4 * size}
    return [{"type": "web_search_tool_result", "tool_use_id": call["id"], "content": [page]} for call in calls]


def finish_searches(chat):
    """Make each reply begin with the results of the searches that its request leaves open, as the server's do."""
    post = chat.post

    def with_results(request, reply):
        blocks = [block for each in request["messages"] for block in each["content"]]
        done = {block.get("tool_use_id") for block in blocks}
        calls = [block for block in blocks if block["type"] == "server_tool_use" and block["id"] not in done]
        content = reply["content"]
        content = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return post(request, reply | {"content": results_for(calls, 200) + content})

    chat.post = with_results


def test_the_provider_takes_every_request_whatever_changes_meanwhile(api, project):
    @settings(max_examples=examples(15))
    @given(
        st.sampled_from([12_000, 40_000]),
        st.lists(st.one_of(STEPS, DISRUPTIONS, DISRUPTIONS), min_size=15, max_size=40),
    )
    def check(window, steps):
        with sent_chat(api, project.root, window) as chat:
            if api == "anthropic":
                finish_searches(chat)
            chat.user("Start.")
            for number, (kind, size) in enumerate(steps):
                (disrupt if kind in DISRUPTION_KINDS else take_step)(chat, kind, size, f"t{number}x")
            chat.reply("Done.")
            chat.user("Thank you.")
            assert "Thank you." in text_of(chat.build()[-2:])
            assert chat.memory.usage.total <= 0.7 * window

    check()


def test_random_conversations(api, project):
    @settings(max_examples=examples(30))
    @given(st.sampled_from([3_000, 8_000, 20_000]), st.lists(STEPS, min_size=15, max_size=40))
    def check(window, steps):
        with sent_chat(api, project.root, window) as chat:
            chat.own_tools = window > 3_000
            converse(chat, window, steps)

    def converse(chat, window, steps):
        numbers = itertools.count()
        count = chat.memory._workspace.vocabulary.counter().count
        chat.user("Start.")
        added, rules, previous = [], [], []
        for kind, size in steps:
            slides = len(chat.slides)
            texts, rule = take_step(chat, kind, size, f"t{next(numbers)}x")
            added += texts
            rules += filter(None, [rule])
            request = without_marks(chat.build())
            text = text_of(request)
            said = [[each.get("content"), each.get("tool_calls")] for each in request if "base64" not in str(each)]
            assert count(text_of(said)) <= chat.memory.usage.total * 1.02 + 20 * len(request)
            assert chat.memory.usage.total <= 0.7 * window
            assert chat.memory.constraints == rules
            assert all(each in text for each in rules)
            assert len(chat.slides) > slides or request[: len(previous)] == previous
            previous = request
        reachable = chat.reachable()
        assert [each[:40] for each in added if each not in reachable] == []

    check()
