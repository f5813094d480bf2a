"""Results as docs/protocol.md spells them. The caller adds `folder`."""

from pathlib import Path
from typing import Any

from ctxls.base.pausing import is_paused
from ctxls.base.tokens import Source
from ctxls.code.service.freshness import Status
from ctxls.code.service.pack_cache import Pack
from ctxls.code.service.working_set import WorkingFile
from ctxls.hosts.health import failures
from ctxls.task.pack_service import Staged


def _summary(pack: Pack) -> dict[str, Any]:
    parts = [
        {
            "name": part.name,
            "tokens": part.tokens,
            "items": [item.place._asdict() | {"tokens": item.tokens} for item in part.items],
        }
        for part in pack.parts
    ]
    figures = {name: getattr(pack, name) for name in ("mode", "title", "tokens", "cap", "source", "partial")}
    return figures | {"parts": parts}


def pack_result(pack: Pack) -> dict[str, Any]:
    return _summary(pack) | {"id": pack.id, "text": pack.text, "cached": pack.cached}


def context_result(uri: str, base: Path, files: list[WorkingFile], staged: Staged, source: Source) -> dict[str, Any]:
    """`base` is the folder as the editor spells it."""
    return {
        "files": [each._asdict() | {"uri": (base / each.path).as_uri()} for each in files],
        "source": source,
        "pack": _summary(staged.pack) | {"folder": uri} if staged.pack else None,
        "problem": staged.problem,
    }


def status_result(index: Status, root: Path) -> dict[str, Any]:
    return index._asdict() | {"paused": is_paused(), "hookFailures": [each._asdict() for each in failures(root)]}
