"""How much disk each workspace's state takes, and which damaged files were set aside."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.storage import state_home
from ctxls.base.storage.database import SET_ASIDE
from ctxls.base.storage.folders import subject_of
from ctxls.base.storage.state_folders import is_gone


class DiskUse(NamedTuple):
    kind: str  # "workspaces" or "projects"
    subject: str | None
    gone: bool  # its subject was moved, deleted or replaced
    folder: str
    bytes: dict[str, int]
    set_aside: list[str]  # damaged files


def usage() -> list[DiskUse]:
    """Of every workspace, the largest first."""
    found = []
    for folder in (each for kind in ("workspaces", "projects") for each in (state_home() / kind).glob("*/")):
        sizes = dict.fromkeys(("index", "outputs", "timeline", "other"), 0)
        for file in folder.rglob("*"):
            top = file.relative_to(folder).parts[0]
            with suppress(OSError):
                sizes[next((name for name in sizes if top.startswith(name)), "other")] += file.stat().st_size
        subject = subject_of(folder)
        gone = is_gone(folder)
        found.append(
            DiskUse(folder.parent.name, subject, gone, str(folder), sizes, list(map(str, damaged_files(folder))))
        )
    return sorted(found, key=lambda each: -sum(each.bytes.values()))


def damaged_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*.db.{SET_ASIDE}-*[0-9]"))
