"""A look at a host's JSON config, for what set-up should do or `doctor` should say."""

from pathlib import Path

from ctxls.base.errors import CtxlsError
from ctxls.hosts.events import Json
from ctxls.setup.configs.edits import UneditableConfig
from ctxls.setup.configs.json_text import JsonText
from ctxls.setup.configs.writing import content_of


def object_in(file: Path) -> Json:
    """Empty if it cannot be read: the host says so itself."""
    try:
        found: Json = JsonText((content_of(file) or b"").decode("utf-8-sig", errors="replace")).top.value
    except (CtxlsError, UneditableConfig, RecursionError):
        return {}
    return found
