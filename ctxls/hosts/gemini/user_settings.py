"""This module finds Gemini CLI's settings, and works out from them when it compacts."""

import os
import re
from contextlib import suppress
from pathlib import Path

DEFAULT_THRESHOLD = 0.5  # the share of the window at which it compacts

_THRESHOLD = re.compile(r'(?:^|[{,])\s*"compressionThreshold"\s*:\s*(\d+(?:\.\d+)?)')
_COMMENT = re.compile(r"^[ \t]*(?://.*|/\*(?s:.*?)(?:\*/|\Z))", re.MULTILINE)


def user_folder(home: Path) -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or home) / ".gemini"


def window_of(model: str) -> int:
    """Return the size that Gemini CLI takes the model's window to have."""
    return 256_000 if model.startswith("gemma-4") else 1_048_576


def compacts_after(tokens: int, model: str, project: str) -> bool:
    """Say whether Gemini CLI compacts before the request that follows one of that size."""
    for folder in (Path(project, ".gemini"), user_folder(Path.home())):
        with suppress(OSError, ValueError):
            if found := _THRESHOLD.search(_COMMENT.sub("", (folder / "settings.json").read_text("utf-8-sig"))):
                return tokens >= float(found[1]) * window_of(model)
    return tokens >= DEFAULT_THRESHOLD * window_of(model)
