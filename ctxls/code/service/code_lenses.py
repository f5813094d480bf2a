"""Finds the functions above which an editor can show a code lens."""

from ctxls.code.languages.facts import CLASSES, FUNCTIONS
from ctxls.code.service.code_service import CodeService
from ctxls.protocol.code_records import Lens


def lenses(code: CodeService, path: str) -> list[Lens]:
    """Return a lens for each function and method of the file, except those inside a function."""
    definitions = code.answer(lambda snapshot: snapshot.graph.definitions(path), path, wait=False)
    return [
        Lens(each.line, each.qualname, f"{path}:{each.line}")
        for each in definitions
        if each.kind in FUNCTIONS and (each.parent < 0 or definitions[each.parent].kind in CLASSES | {"namespace"})
    ]
