"""Measures how much disk each workspace's state takes, and lists the damaged files that were set aside."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.storage import state_home
from ctxls.base.storage.database import DAMAGED_SUFFIX
from ctxls.base.storage.state_folders import is_gone
from ctxls.base.storage.state_paths import tracked_path_of


class DiskUse(NamedTuple):
    kind: str  # "workspaces" or "projects"
    subject: str | None  # the path that the state is for
    gone: bool  # that path was moved, deleted or replaced
    folder: str
    bytes: dict[str, int]
    set_aside: list[str]  # damaged files


def usage() -> list[DiskUse]:
    """Return the disk use of every workspace and project, the largest first."""
    found = []
    for folder in (each for kind in ("workspaces", "projects") for each in (state_home() / kind).glob("*/")):
        sizes = dict.fromkeys(("index", "outputs", "timeline", "other"), 0)
        for file in folder.rglob("*"):
            top = file.relative_to(folder).parts[0]
            with suppress(OSError):
                sizes[next((name for name in sizes if top.startswith(name)), "other")] += file.stat().st_size
        damaged = [str(file) for file in damaged_files(folder)]
        found.append(DiskUse(folder.parent.name, tracked_path_of(folder), is_gone(folder), str(folder), sizes, damaged))
    return sorted(found, key=lambda each: -sum(each.bytes.values()))


def damaged_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*.db.{DAMAGED_SUFFIX}-*[0-9]"))
