"""What an editor can show above each function."""

from typing import TYPE_CHECKING, NamedTuple

from ctxls.code.languages.facts import CLASSES, FUNCTIONS
from ctxls.workspace import Workspace

if TYPE_CHECKING:
    from ctxls.code.service.snapshot import Snapshot


class Lens(NamedTuple):
    line: int
    name: str
    scope: str


def lenses(workspace: Workspace, path: str) -> list[Lens]:
    """For functions and methods, but not for those inside a function."""

    def find(snapshot: "Snapshot") -> list[Lens]:
        found = snapshot.graph.definitions(path)
        return [
            Lens(each.line, each.qualname, f"{path}:{each.line}")
            for each in found
            if each.kind in FUNCTIONS and (each.parent < 0 or found[each.parent].kind in CLASSES | {"namespace"})
        ]

    return workspace.code.answer(find, path, wait=False)
