"""Tests when a ChatMemory slides, and what a slide keeps."""

import itertools
import re

import pytest

from tests.support.chat import prose, text_of, without_marks

CART = [
    "def total(cart, region):",
    "    amount = sum(item.price for item in cart.items)",
    "    return add_tax(amount, region_of(cart) or region)",
]


def numbered(lines, first=1):
    return "\n".join(f"{number:>6}→{line}" for number, line in enumerate(lines, first))


def test_a_slide_comes_by_the_high_watermark_goes_below_the_low_one_and_tells_everyone(new_chat):
    chat = new_chat(early_slides=False)
    chat.user("Start.")
    text = text_of(chat.until_slide(3))
    ceiling = chat.memory.usage.ceiling
    for slide in chat.slides:
        assert slide.reason == "watermark"
        assert 0.95 * ceiling <= slide.before < ceiling + 500
        assert slide.after <= 0.5 * ceiling
        assert slide.ref in text
    assert chat.slides[-1].notice in text


def test_a_slide_comes_sooner_where_that_pays_and_not_where_the_cache_is_free(new_chat):
    reasons = {}
    for price in (0.1, 0):
        chat = new_chat(60_000, cache_read_price=price)
        chat.user("Start.")
        chat.until_slide()
        reasons[price] = chat.slides[0].reason
    assert reasons == {0.1: "cost", 0: "watermark"}


@pytest.mark.parametrize("filler", ["decisions", "system prompt"])
def test_a_slide_does_not_come_sooner_where_it_would_free_little(new_chat, filler):
    chat = new_chat()
    if filler == "decisions":
        for number in range(4):
            chat.memory.edit_task("decide", prose(1500, f"choice{number}"))
    else:
        chat.memory.append({"role": "system", "content": prose(4800)})
    chat.user(f"Start.\n{prose(600)}")
    for _ in range(30):
        chat.work(1, 50)
        chat.user(prose(70))
    assert min(slide.before - slide.after for slide in chat.slides) >= 0.1 * chat.memory.usage.ceiling


def test_a_long_notice_counts_against_the_ceiling(new_chat, monkeypatch):
    monkeypatch.setattr("ctxls.base.launcher.program_name", lambda: "/a/long/way" * 40)
    chat = new_chat(4_000)
    chat.memory.append({"role": "system", "content": prose(2000)})
    chat.user("Start.")
    for words in range(200, 400, 40):
        chat.work(1, words)
        chat.build()
        assert chat.memory.usage.total <= chat.memory.usage.ceiling


def test_the_last_ten_turns_stay_whole_if_they_fit(new_chat):
    chat = new_chat(60_000)
    chat.user("Start.")
    chat.until_slide()
    results = [result.text for each in chat.memory.messages for result in each.results]
    assert len(results) == 10
    assert all(text == prose(300, text.split()[0]) for text in results)


def test_constraints_are_mirrored_in_order_with_their_turns_and_short_messages_stay_verbatim(chat):
    chat.memory.edit_task("confirm", "1")
    chat.work(3)
    chat.user("The staging host is kestrel-7.\nrule: Always use tabs.")
    text = text_of(chat.until_slide(15))
    assert "later instructions win:\n- Don't change the public API. (turn 1)\n- Always use tabs. (turn 4)" in text
    assert "The staging host is kestrel-7.\nrule: Always use tabs." in text
    assert chat.memory.usage.layers["fixed"] > 30


def test_between_slides_changes_of_the_task_are_appended(chat):
    before = without_marks(chat.build())
    chat.memory.edit_task("retire", "1")
    chat.memory.edit_task("goal", "Split the invoice module")
    after = without_marks(chat.build())
    assert after[:-1] == before
    assert "Goal: Split the invoice module" in text_of(after[-1])
    assert "No longer in force:\n- Don't change the public API." in text_of(after[-1])
    assert without_marks(chat.build()) == after


def test_a_change_is_told_unless_the_agent_has_just_made_it(chat):
    chat.call(("update_task", {"task": "Store cents"}, None))
    assert chat.text.count("Goal: Store cents") == 1
    for goal in ("Store floats", "Store cents"):
        chat.memory.edit_task("goal", goal)
        assert f"Goal: {goal}" in text_of(chat.build()[-1])


@pytest.mark.parametrize(("edit", "told"), [("end", "The task has ended."), ("goal", "now has no goal")])
def test_clearing_the_goal_does_not_end_the_task(chat, edit, told):
    chat.memory.edit_task("goal", "Store cents")
    chat.build()
    chat.memory.edit_task(edit)
    assert told in text_of(chat.build()[-1])


@pytest.mark.parametrize("ended_through", ["library", "cli"])
def test_decisions_rejected_approaches_and_root_causes_last_until_the_task_ends(chat, shop, ended_through):
    chat.call(("update_task", {"decision": "Store cents", "rejected": "Floats", "why": "they drift"}, None))
    chat.reply("I looked around. The root cause is that round_half_even runs twice. Let me fix it.")
    chat.user("Go on.")
    kept = ("Store cents", "Floats (they drift)", "The root cause is that round_half_even runs twice.")
    chat.until_slide(15)
    assert all(each in chat.text for each in kept)
    if ended_through == "cli":
        shop.out("task", "end", "--conversation", chat.memory.conversation)
    else:
        chat.memory.edit_task("end")
    assert chat.memory.constraints == []
    chat.until_slide(2)
    assert not any(each in chat.text for each in kept)


def test_working_code_outlives_its_turns_once_and_follows_edits(chat):
    chat.call(("Read", {"file_path": "cart.py"}, numbered(CART, 40)))
    chat.call(("Read", {"file_path": "cart.py"}, numbered(CART, 40)))
    new = "    prices = [item.price for item in cart.items]\n    amount = sum(prices) - cart.discount"
    chat.call(("Edit", {"file_path": "cart.py", "old_string": CART[1], "new_string": new}, "ok"))
    text = text_of(chat.until_slide(2))
    assert f"cart.py:40-43\n```\n{CART[0]}\n{new}\n{CART[2]}\n```" in text
    assert text.count(CART[2]) == 1
    assert CART[1] not in text


def test_code_that_changed_unseen_is_marked(chat):
    chat.call(("bash", {"command": "cd /app && sed -n '40,42p' shop/cart.py"}, "\n".join(CART)))
    chat.call(("bash", {"command": "sed -i 's/sum/max/' /app/shop/cart.py"}, ""))
    assert "/app/shop/cart.py:40-42 (the file has changed since)" in text_of(chat.until_slide())


def test_a_file_read_again_supersedes_its_older_copy(new_chat):
    chat = new_chat(60_000)
    chat.user("Start.")
    for version in ("old", "new"):
        chat.call(("Read", {"file_path": "a.txt"}, numbered(prose(500, version).split("\n"))))
    chat.slide()
    assert prose(10, "new") in chat.text
    assert prose(10, "old") not in chat.text
    assert prose(10, "old") in chat.reachable()


def test_errors_of_one_kind_fold_into_the_newest_until_the_call_succeeds(chat):
    def fail(line):
        trace = f"Traceback (most recent call last):\n  File \"cart.py\", line {line}, in total\nKeyError: 'region'"
        chat.call(("bash", {"command": "python check.py"}, trace))

    for line in (10, 11, 12):
        fail(line)
    text = text_of(chat.until_slide())
    assert "tried 3 times: bash: python check.py" in text
    assert (text.count("KeyError: 'region'"), "line 12" in text, "line 10" in text) == (1, True, False)
    chat.call(("bash", {"command": "python check.py"}, "fine"))
    assert "KeyError: " not in text_of(chat.until_slide())


def test_what_was_declined_or_refused_was_not_done(chat):
    chat.call(("Read", {"file_path": "cart.py"}, numbered(CART)))
    chat.call(
        ("write_file", {"path": "new.py", "content": "never_written = compute(everything)"}, "The user declined.")
    )
    chat.call(("edit", {"path": "cart.py", "old": "sum(", "new": "max("}, "No match found"))
    text = text_of(chat.until_slide())
    assert CART[1] in text
    assert "Files that you changed" not in text
    assert "never_written = " not in text


@pytest.mark.parametrize("words", [4000, 4400, 4800, 8000])
def test_a_large_system_prompt_does_not_cost_the_task_the_root_cause_or_the_ledger(new_chat, words):
    chat = new_chat()
    chat.memory.append({"role": "system", "content": prose(words)})
    chat.user("Fix the login bug in auth.py.")
    chat.call(("Write", {"file_path": "session.py", "content": "x"}, "ok"), say="The root cause is a stale cookie.")
    for _ in range(4):
        text = text_of(chat.until_slide(words=200))
        assert all(each in text for each in ("Fix the login bug in auth.py.", "a stale cookie", "session.py"))


def test_the_ledger_keeps_the_files_changed_and_counts_every_call(chat):
    chat.call(("Write", {"file_path": "first.py", "content": "x = 1"}, "ok"))
    chat.call(("bash", {"command": "cat > second.py <<'EOF'\ny = 2 > a.b\nEOF"}, ""))
    text = text_of(chat.until_slide(20))
    assert "## Files that you changed\n- second.py (turn 2)\n- first.py (turn 1)\n\n" in text
    assert f"{chat.slides[-1].turn - 1} calls so far: bash {chat.slides[-1].turn - 2}, Write 1." in text


def test_summaries_go_two_levels_deep_and_then_only_references_remain(chat):
    chat.call(("bash", {"command": "ls"}, "x"), say="The invoices live in billing/legacy.")
    chat.reply("Moved the invoices to billing/core.")
    chat.user("Go on.")

    def levels():
        return tuple(f"You: {each}" in chat.text for each in ("The invoices live", "Moved the invoices"))

    seen = [chat.until_slide() and levels() for _ in range(30)]
    assert [each for each, _ in itertools.groupby(seen)] == [(True, True), (False, True), (False, False)]
    assert "Moved the invoices to billing/core." in chat.reachable()
    assert len(re.findall("ref:", chat.slides[-1].notice)) <= 25


def test_verify_sets_requirements_beside_changes_at_once_and_after_a_slide(chat):
    checks = (
        "requirements:\n- Don't change the public API.\n- what the user asked for\nagainst what changed:\n- billing.py"
    )
    chat.memory.edit_task("confirm", "1")
    chat.call(("Write", {"file_path": "billing.py", "content": "x = 1"}, "ok"))
    chat.call(("update_task", {"phase": "verify"}, None))
    assert checks in text_of(chat.build()[-1])
    assert checks in text_of(chat.until_slide())


@pytest.mark.parametrize(
    ("turns", "options", "reasons"),
    [(1, {}, []), (30, {}, ["phase"]), (30, {"cache_read_price": 0}, []), (30, {"early_slides": False}, [])],
)
def test_a_change_of_phase_brings_a_slide_only_if_that_pays(new_chat, turns, options, reasons):
    chat = new_chat(40_000, **options)
    chat.user("Start.")
    chat.work(turns, 590)
    chat.build()
    assert not chat.slides
    chat.memory.edit_task("phase", "verify")
    chat.build()
    assert [each.reason for each in chat.slides] == reasons
    assert ("search_code" in text_of(chat.memory.tools())) == (not reasons)


def test_a_profile_shifts_what_is_kept(new_chat):
    kept = {}
    for profile in ("review", "chat"):
        chat = new_chat(30_000, profile=profile)
        chat.user("Start.")
        chat.until_slide(2, words=500)
        kept[profile] = chat.memory.usage.zones["tools"]
    assert kept["review"] > kept["chat"]
