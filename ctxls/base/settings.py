"""Loads the settings: the workspace's `.ctxls.toml` overrides the user's config file, which overrides the defaults.

A repository is not trusted, so no setting may name a command or an endpoint.
"""

import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import platformdirs

from ctxls.base.errors import BadConfig, CtxlsError

WORKSPACE_FILE = ".ctxls.toml"

# A profile changes the defaults for a kind of work. An explicit setting still wins.
PROFILES: dict[str, dict[str, Any]] = {
    "coding": {},
    "review": {"tools_share": 0.6, "history_share": 0.21, "scoped_tokens": 12_000, "result_characters": 8_000},
    "chat": {"tools_share": 0.2, "history_share": 0.61, "active_turns": 20, "early_slides": False},
}


class _Validator(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


def _between(low: float, high: float) -> _Validator:
    return _Validator(f"a number from {low} to {high}", lambda v: type(v) in (int, float) and low <= v <= high)


def _is_encoding(name: object) -> bool:
    try:
        return isinstance(name, str) and bool("a".encode(name))
    except (LookupError, ValueError):
        return False


_COUNT = _Validator("a whole number from 1 to 1,000,000,000", lambda v: type(v) is int and 0 < v <= 10**9)
_SWITCH = _Validator("true or false", lambda v: isinstance(v, bool))
_PATTERNS = _Validator(
    'a list of gitignore-style patterns, such as ["docs/"]',
    lambda v: isinstance(v, list) and all(isinstance(item, str) for item in v),
)
_ENCODING = _Validator('the name of an encoding, such as "gbk"', _is_encoding)
_MODEL = _Validator("a model's name", lambda v: isinstance(v, str))
_PROFILE = _Validator(f"one of {', '.join(PROFILES)}", lambda v: isinstance(v, str) and v in PROFILES)


class Settings(NamedTuple):
    """Holds every setting; docs/settings.md explains them. Hooks load it, and a NamedTuple is quick to import."""

    include: Annotated[tuple[str, ...], _PATTERNS] = ()
    exclude: Annotated[tuple[str, ...], _PATTERNS] = ()
    max_file_bytes: Annotated[int, _COUNT] = 1_000_000
    encoding: Annotated[str | None, _ENCODING] = None
    first_index_wait_seconds: Annotated[float, _between(0, 3600)] = 4
    reconcile_seconds: Annotated[float, _between(0.1, 86_400)] = 60
    brief_tokens: Annotated[int, _COUNT] = 1_500
    scoped_tokens: Annotated[int, _COUNT] = 8_000
    full_tokens: Annotated[int, _COUNT] = 15_000
    basket_tokens: Annotated[int, _COUNT] = 15_000
    recent_commits: Annotated[int, _COUNT] = 5
    constraint_tokens: Annotated[int, _COUNT] = 1_000
    window_tokens: Annotated[int | None, _COUNT] = None
    model: Annotated[str | None, _MODEL] = None
    ceiling_share: Annotated[float, _between(0.05, 0.9)] = 0.7
    budget_idle_minutes: Annotated[int, _COUNT] = 240
    # The window
    profile: Annotated[str, _PROFILE] = "coding"
    requirements_share: Annotated[float, _between(0, 1)] = 0.15
    tools_share: Annotated[float, _between(0, 1)] = 0.5
    history_share: Annotated[float, _between(0, 1)] = 0.31
    high_watermark: Annotated[float, _between(0.1, 1)] = 0.95
    low_watermark: Annotated[float, _between(0.05, 0.9)] = 0.5
    least_freed: Annotated[float, _between(0, 0.9)] = 0.1
    message_share: Annotated[float, _between(0.01, 1)] = 0.15
    active_turns: Annotated[int, _COUNT] = 10
    summary_tokens: Annotated[int, _COUNT] = 300
    early_slides: Annotated[bool, _SWITCH] = True
    cache_read_price: Annotated[float, _between(0, 1)] = 0.1
    cache_write_price: Annotated[float, _between(1, 10)] = 1.25
    notes_recalled: Annotated[int, _COUNT] = 3
    note_threshold: Annotated[float, _between(0, 1)] = 0.2
    handoff_tokens: Annotated[int, _COUNT] = 1_000
    # Tool output
    page_lines: Annotated[int, _COUNT] = 200
    store_characters: Annotated[int, _COUNT] = 2_000
    result_characters: Annotated[int, _COUNT] = 5_000
    data_characters: Annotated[int, _COUNT] = 30_000
    keep_days: Annotated[int, _COUNT] = 30
    keep_megabytes: Annotated[int, _COUNT] = 500
    # Attached agents
    pin_prompts: Annotated[bool, _SWITCH] = True
    trim_outputs: Annotated[bool, _SWITCH] = True
    manage_history: Annotated[bool, _SWITCH] = False

    def ceiling(self, window_tokens: int) -> int:
        """Return the most tokens that a request's input may use in a context window of that size."""
        return round(window_tokens * self.ceiling_share)


def setting_files(root: Path) -> tuple[Path, Path]:
    """Return the files that `load_settings` reads. The second overrides the first."""
    return platformdirs.user_config_path("ctxls", appauthor=False) / "config.toml", root / WORKSPACE_FILE


def load_settings(root: Path, **overrides: Any) -> Settings:
    """Read the settings of a workspace. A program's `overrides` win over both files."""
    values: dict[str, Any] = {}
    files = [file for file in setting_files(root) if file.is_file()]
    for file in files:
        values |= _read_file(file)
    values |= _validate(overrides, lambda name: "Settings")
    settings = Settings(**PROFILES[values.get("profile", Settings().profile)] | values)
    if (low := settings.low_watermark) >= (high := settings.high_watermark):
        where = f" See {' and '.join(map(str, files))}." if files else ""
        raise CtxlsError(
            f"The setting low_watermark must be below high_watermark, but they are {low} and {high}.{where}"
        )
    return settings


def _read_file(file: Path) -> dict[str, Any]:
    from ctxls.base.formats import toml_text  # most users have no such file, and a hook has no time to spare

    try:
        with file.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
            text = stream.read(toml_text.MOST_CHARACTERS + 1)
        table = toml_text.parse_toml(text)
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror}.") from None
    except BadConfig as error:
        raise CtxlsError(f"{file}:{error.line}: {error}.") from None
    return _validate(table, lambda name: f"{file}:{toml_text.line_of_key(text, name)}")


def _validate(table: dict[str, Any], locate: Callable[[str], str]) -> dict[str, Any]:
    known = {name: hint.__metadata__[0] for name, hint in Settings.__annotations__.items()}
    for name, value in table.items():
        if name not in known:
            import difflib

            near = difflib.get_close_matches(name[:100].lower(), known, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The settings are: {', '.join(known)}."
            hint = "Settings stand at the top of the file, under no [header]." if isinstance(value, dict) else hint
            raise CtxlsError(f"{locate(name)}: unknown setting {name[:100]!r}. {hint}")
        if not known[name].accepts(value):
            shown = "so large a number" if type(value) is int and abs(value) > 10**30 else reprlib.repr(value)
            if isinstance(value, str) and shown != repr(value):  # part of a token could no longer be masked
                shown = f"a text of {len(value):,} characters"
            raise CtxlsError(f"{locate(name)}: {name} must be {known[name].description}, not {shown}.")
    return {name: tuple(value) if isinstance(value, list) else value for name, value in table.items()}
