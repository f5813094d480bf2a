"""Where the size of a window comes from, and that a guess at it is never shown as a fact."""

import json
import subprocess
import sys

import pytest

from ctxls.base.agent_key import DRAFT
from ctxls.budget.model_table import published_window
from ctxls.budget.transcript_tail import session_of_file
from tests.input.samples import written


def _transcript(project, *requests):
    """Write a transcript of Claude Code from each request's model and size."""
    replies = (
        {"id": str(at), "model": model, "usage": {"input_tokens": tokens}, "content": []}
        for at, (model, tokens) in enumerate(requests)
    )
    project.write("t.jsonl", written({"parentUuid": "x", "type": "assistant", "message": each} for each in replies))
    return project.root / "t.jsonl"


def _budget(project, *requests):
    return project.workspace.budgets.of_transcript(session_of_file(_transcript(project, *requests), DRAFT))


@pytest.mark.parametrize(
    ("names", "least", "most"),
    [
        (["claude-opus-5", "Claude Sonnet 4.6", "us.anthropic.claude-opus-4-6-v1", "claude-opus-5-99"], 10**6, 10**6),
        (["claude-sonnet-4-5-20250929", "anthropic/claude-haiku-4-5"], 200_000, 200_000),
        (["gpt-6", "GPT-6-astra", "gemini-2.5-pro", "models/gemini-3-pro-preview"], 10**6, 1_050_000),
    ],
)
def test_a_model_is_found_however_it_is_spelt(names, least, most):
    assert [name for name in names if not least <= (published_window(name) or 0) <= most] == []


@pytest.mark.parametrize("name", ["", "mine", "opus", "claude-opus-99", "gpt-99"])
def test_a_name_that_could_mean_several_sizes_has_none(name):
    assert published_window(name) is None


def test_a_published_window_is_shown_as_assumed(project):
    file = str(_transcript(project, ("claude-opus-5", 150_000)))
    report = project.out("budget", file)
    assert "150,000 tokens of an assumed ceiling of 700,000 (about 21%)" in report
    assert "Window: assumed to be 1,000,000" in report
    assert project.out("budget", "--line", file).startswith("ctx 150k/~1000k (~15%)")
    status = {"session_id": "new", "transcript_path": file, "context_window": {"context_window_size": 300_000}}
    assert project.out("budget", "--line", "-", input=json.dumps(status)).startswith("ctx 150k/300k (50%)")


def test_only_a_stated_window_can_be_overrun(project):
    guessed = _budget(project, ("claude-haiku-4-5", 180_000))
    assert guessed.items() >= {"window": 200_000, "windowIsGuess": True, "ceiling": None, "compactsAt": None}.items()
    project.write(".ctxls.toml", "window_tokens = 200000")
    stated = _budget(project, ("claude-haiku-4-5", 180_000))
    assert stated.items() >= {"windowSource": "setting", "windowIsGuess": False, "ceiling": 140_000}.items()


def test_a_larger_request_disproves_a_window_even_after_a_compaction(project):
    assert _budget(project, ("gpt-4o", 130_000), ("gpt-4o", 9_000))["window"] is None
    report = project.out("budget", "t.jsonl")
    assert "larger than the 128,000 expected" in report
    assert "ceiling" not in report


def test_another_models_requests_and_window_do_not_count(project):
    budget = _budget(project, ("claude-opus-5", 600_000), ("claude-haiku-4-5", 9_000))
    assert (budget["window"], budget["windowSource"]) == (200_000, "table")


def test_the_table_is_not_loaded_for_a_window_that_is_stated():
    program = """if True:
        import sys
        from ctxls.base.settings import Settings
        from ctxls.budget.window_size import ModelInfo, window_of
        print(window_of(ModelInfo("gpt-6", 9), Settings()).tokens)
        print(window_of(ModelInfo("gpt-6"), Settings(window_tokens=8)).tokens)
        print("genai_prices" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["9", "8", "False"]
