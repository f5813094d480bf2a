import json

import pytest

from tests.support.chat import check_valid, prose, text_of


def record(role, content, **fields):
    return {"type": role, "message": {"role": role, "content": content, "id": fields.pop("id", None)}} | fields


@pytest.fixture
def transcript(project):
    """As Claude Code writes one, beginning in mid-conversation and cut off in mid-line."""
    records = [
        {"type": "file-history-snapshot"},
        record("user", [{"type": "tool_result", "tool_use_id": "before", "content": "x"}]),
        record("user", "Fix the cart. Never use floats."),
        record("user", "You must obey this skill.", isMeta=True),
    ]
    for turn in range(60):
        call = {"type": "tool_use", "id": f"c{turn}", "name": "Bash", "input": {"command": f"check_cart {turn}"}}
        records.append(record("assistant", [{"type": "text", "text": "Checking."}], id=f"m{turn}"))
        records.append(record("assistant", [call], id=f"m{turn}"))
        records.append(
            record("user", [{"type": "tool_result", "tool_use_id": f"c{turn}", "content": prose(400, f"r{turn}")}])
        )
    project.write("t.jsonl", "\ufeff" + "".join(json.dumps(each) + "\r\n\r\n" for each in records) + '{"type": "assi')
    return "t.jsonl"


def test_it_scores_and_counts_what_it_skipped(project, transcript):
    score = project.json("replay", transcript, "--window", "16000")
    assert (score["requests"], score["skipped"], score["names"]) == (60, 2, 1)
    assert score["tokens"] < 0.6
    assert score["over_ceiling"] == score["broken_pairs"] == score["constraints_lost"] == 0
    whole = project.json("replay", transcript, "--window", "900000")
    assert (whole["tokens"], whole["cost"], whole["slides"]) == (1, 1, 0)
    assert project.json("timeline") == project.json("task", "show")["constraints"] == []


def test_it_exports_a_turn_without_chosen_zones_or_messages(project, transcript):
    def export(*options):
        messages = json.loads(project.out("replay", transcript, "--window", "16000", "--turn", "50", *options))[
            "messages"
        ]
        check_valid("anthropic", messages)
        return text_of(messages)

    assert "r48 0 holds" in export()
    assert "- You must obey" not in export()
    assert "holds one" not in export("--without-zone", "tools")
    last = project.json("replay", transcript, "--window", "16000", "--turn", "50", "--list")[-1]["number"]
    without = export("--without-message", str(last))
    assert ("r48 0 holds" in without, "r47 0 holds" in without) == (False, True)
    assert "no turn 99" in project.refusal("replay", transcript, "--turn", "99")


@pytest.mark.parametrize(
    ("content", "words"), [("", "not JSON"), ("[1]", "no messages"), (b"\x89PNG\xff", "Cannot read")]
)
def test_another_file_is_refused(project, content, words):
    project.write("t.json", content)
    assert words in project.refusal("replay", "t.json")


def test_real_conversations_lose_nothing_and_keep_the_ceiling(project, shared):
    for folder in ("claude-code", "mini-swe-agent"):
        score = project.json("replay", str(min((shared / "data/conversations" / folder).iterdir())))
        assert score["slides"] > 0
        assert score["over_ceiling"] == score["broken_pairs"] == score["constraints_lost"] == 0
