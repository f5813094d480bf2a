"""Stores the switch of `ctxls pause`, which turns every intervention off in all workspaces at once."""

from ctxls.base.errors import CtxlsError
from ctxls.base.storage import state_home


def is_paused() -> bool:
    return (state_home() / "paused").exists()


def set_paused(paused: bool) -> None:
    home = state_home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if paused:
            (home / "paused").touch(mode=0o600)
        elif is_paused():
            (home / "resumed").touch(mode=0o600)
            (home / "paused").unlink(missing_ok=True)
    except OSError as error:
        raise CtxlsError(f"Cannot write to {home}: {error.strerror}.") from None


def resumed_at() -> float:
    """Return when ctxls was last resumed. What was known of a conversation before then may be out of date."""
    try:
        return (state_home() / "resumed").stat().st_mtime
    except OSError:
        return 0
