"""Putting a pack together."""

from dataclasses import dataclass
from typing import Literal, get_args

from ctxls.base.errors import CtxlsError
from ctxls.code.files.text import encoding_notice
from ctxls.code.packs.brief import brief_sections
from ctxls.code.packs.callees import callee_sections
from ctxls.code.packs.callers import user_sections
from ctxls.code.packs.diffs import diff_sections
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Part, Section, fit
from ctxls.code.packs.listings import Uses, uses_sections
from ctxls.code.packs.material import Material
from ctxls.code.packs.relatives import relatives_section
from ctxls.code.packs.review import Changes, review_sections
from ctxls.code.packs.scopes import FORMS, LONGEST_SCOPE, Finder, FolderScope, Region, UnknownScope
from ctxls.code.packs.source import source_sections
from ctxls.code.packs.survey import survey_sections

Mode = Literal["brief", "scoped", "full"]
MODES: tuple[Mode, ...] = get_args(Mode)

_SOURCE_SHARE = 0.85  # of the cap: a class or a file that needs more is given as an outline


@dataclass(frozen=True)
class Opening:
    """Text from elsewhere that leads the pack. `required` is never cut; `fuller` forms replace it if they fit."""

    required: str = ""
    fuller: tuple[str, ...] = ()
    notice: str = ""
    favours: tuple[str, ...] = ()  # the names of sections that get their room sooner


@dataclass(frozen=True)
class Built:
    title: str
    text: str
    tokens: int
    parts: tuple[Part, ...]
    lasting: bool  # it rests on nothing but the graph, the texts that it read and the last commit


def build(material: Material, mode: Mode, scope: str, cap: int, opening: Opening) -> Built:
    if mode == "scoped" and not scope:
        raise CtxlsError(f"A scoped pack needs a scope. {FORMS} For an overview, use mode brief.")
    found = (Uses.named(_as_text(scope)) or find(material, scope)) if scope else FolderScope("")
    if isinstance(found, Uses):
        title, sections = found.title, uses_sections(material, found)
    elif isinstance(found, Changes):
        title, sections = found.title, review_sections(material, found)
    elif mode == "brief":
        folder = found if isinstance(found, FolderScope) else FolderScope(found.path[: found.path.rfind("/") + 1])
        title, sections = folder.path or material.root.name, brief_sections(material, folder)
    elif isinstance(found, FolderScope):
        title, sections = found.title, survey_sections(material, found, with_code=mode == "full")
    else:
        room = int((cap - material.count(opening.required)) * _SOURCE_SHARE)
        title, sections = found.title, _region_sections(material, found, room)
    for entry in (entry for section in sections if section.name in opening.favours for entry in section.entries):
        entry.forms = [form._replace(priority=1 + form.priority / 4) for form in entry.forms]
    forms = [Form(REQUIRED, opening.required)] * bool(opening.required) + [
        Form(0.9, each) for each in opening.fuller if each
    ]
    notice = "\n".join(filter(None, [opening.notice, encoding_notice(material.texts_read())]))
    leading = [
        Section("Task", [Entry(forms)] * bool(forms)),
        Section("Notice", [Entry([Form(REQUIRED, notice)])] if notice else []),
    ]
    return Built(title, *fit([*leading, *sections], cap, material.count), not isinstance(found, Changes))


def _as_text(scope: str) -> str:
    """JSON allows a lone surrogate, and SQLite does not."""
    return scope.encode(errors="replace").decode()


def find(material: Material, scope: str) -> Region | FolderScope | Changes:
    scope = _as_text(scope)
    if len(scope) <= LONGEST_SCOPE and (changes := Changes.named(scope)) and not material.graph.ending(scope):
        return changes
    try:
        return Finder(material.root, material.graph).find(scope)
    except UnknownScope:
        if scope.lower() in ("changes", "diff", "uncommitted"):
            return Changes("")
        raise


def _region_sections(material: Material, region: Region, room: int) -> list[Section]:
    diffs = diff_sections(material, region)
    return [
        *source_sections(material, region, room),
        *diffs[:-1],
        *callee_sections(material, region),
        relatives_section(material, region),
        *user_sections(material, region),
        diffs[-1],
    ]
