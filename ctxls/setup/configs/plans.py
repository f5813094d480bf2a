"""What setting one host up, or taking that back, would do to each file."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ctxls.base.errors import CtxlsError
from ctxls.hosts import module_of, names_with
from ctxls.hosts.setup_changes import Change, IgnoreRule, JsonDefault, OwnFile, Setup, SetupTarget, TextBlock, TomlTable
from ctxls.setup.configs import ignore_files, json_files, text_blocks, toml_files
from ctxls.setup.configs.edits import ConfigEdit, Keys, UneditableConfig
from ctxls.setup.configs.receipts import Receipt, Receipts, is_same
from ctxls.setup.configs.writing import Write, content_of, missing_folders, write_all

_BOM = "\ufeff"


def setup_of(host: str) -> Setup:
    if host not in (hosts := names_with("setup")):
        raise CtxlsError(f"{host[:50]!r} is not a host. The hosts are: {', '.join(hosts)}.")
    module: Setup = module_of(host, "setup")
    return module


def _owner(host: str, place: SetupTarget) -> str:
    return f"{host} user" if place.scope == "user" else f"{host} project {place.root}"


def is_recorded(host: str, place: SetupTarget) -> bool:
    """Whether it was set up there, whatever has become of its files."""
    return any(_owner(host, place) in receipt.owners for receipt in Receipts().files.values())


def _real(file: Path, place: SetupTarget) -> Path:
    """The user's own links are followed. A repository's may lead only to its working files."""
    real = Path(os.path.realpath(file))
    checkouts = (each for each in file.parents if os.path.lexists(each / ".git"))  # a worktree's main one, say
    top = place.root if file.is_relative_to(place.root) else next(checkouts, place.home)
    if real == file or place.scope == "user" or place.home.is_relative_to(top):
        return real
    if real.is_relative_to(top) and ".git" not in real.relative_to(top).parts:
        return real
    raise CtxlsError(
        f"{file} leads through a symbolic link to {real}, outside the workspace's own files. "
        "Replace the link, or use --user."
    )


def _text(content: bytes | None) -> str:
    return (content or b"").decode(errors="surrogateescape")


class SetupPlan:
    """Making one reads the files and changes nothing. It fails if any of them cannot be edited."""

    def __init__(self, host: str, place: SetupTarget, *, remove: bool = False) -> None:
        self._host, self._place, self._remove = host, place, remove
        self._owner = _owner(host, place)
        self._receipts = Receipts()
        self.declared: dict[Path, list[Change]] = {}  # by real path
        for change in setup_of(host).changes(place):
            self.declared.setdefault(file := _real(change.file, place), []).append(change._replace(file=file))
        recorded = {
            file: each.owners[self._owner] for file, each in self._receipts.files.items() if self._owner in each.owners
        }
        self._recorded = recorded
        self.is_as_recorded = recorded.keys() == self.declared.keys() and all(
            is_same(changes, self.declared[file]) for file, changes in recorded.items()
        )
        contents = {file: content_of(file) for file in [*self.declared, *(_real(each, place) for each in recorded)]}
        # Without an earlier set-up, an entry under ctxls's name is the user's own, and is to be given back.
        self._is_first = not recorded and not any(self._shows_setup(*each) for each in contents.items())
        self.writes: list[Write] = []
        for file, before in contents.items():
            try:
                self.writes.append(self._write(file, before))
            except UneditableConfig as error:
                raise CtxlsError(f"{file}:{error.line}: {error}. Mend the file, then try again.") from None
            except RecursionError:
                raise CtxlsError(f"{file}: it is nested too deeply. Mend the file, then try again.") from None

    def changes_in(self, file: Path) -> list[Change]:
        """Return what set-up wants in that file, and what it put there earlier."""
        return [*self.declared.get(file, ()), *self._recorded.get(file, ())]

    def _shows_setup(self, file: Path, content: bytes | None) -> bool:
        text = _text(content)
        if isinstance(self.declared[file][0], OwnFile):
            return "ctxls" in text
        marks = rf"(?:\|\| exec .{{0,4096}}|\.cmd\W*) hook {self._host}\b|<!-- ctxls:begin[\w ]* {self._host} "
        return str(self._place.launcher) in text_blocks.without_block(text) or re.search(marks, text) is not None

    def _write(self, file: Path, before: bytes | None) -> Write:
        text, declared = _text(before), self.declared.get(file, [])
        if "\0" in text:
            raise UneditableConfig("it is not UTF-8 text (it holds a NUL byte)", text, text.index("\0"))
        receipt = self._receipts.files.get(file) or Receipt()
        if before is None:
            receipt = Receipt(created=True)
        self._receipts.files[file] = receipt
        earlier = receipt.owners.pop(self._owner, [])
        others = [change for changes in receipt.owners.values() for change in changes]
        inherited = [] if self._is_first else [*declared, *earlier]
        make, undo = ([], inherited) if self._remove else (declared, earlier)
        if not (make or undo):
            return Write(file, before, before)
        if not (earlier or others):
            receipt.found = self._found(file, text, declared, inherited)
        in_original = [] if earlier else [(self._host, inherited)]
        if (original := receipt.original(text)) is None:
            original = text
            in_original = [(self._host, inherited), *((k.split()[0], some) for k, some in receipt.owners.items())]
        for host, changes in in_original:
            original = self._edited(file, original, ConfigEdit(host, [], changes, (), receipt.found))
        if make or others:
            text = self._edited(file, text, ConfigEdit(self._host, make, undo, others, receipt.found))
            receipt.owners |= {self._owner: make} if make else {}
            receipt.remember(original, text)
        else:
            text = original
            is_ours = receipt.created or isinstance(undo[0], OwnFile)
            if is_ours and "".join(text.removeprefix(_BOM).split()) in ("", "{}"):
                return Write(file, before, None)
        mode = 0o600 if file.parent == self._place.home else 0o666  # a host may later keep a login there
        return Write(file, before, text.encode(errors="surrogateescape"), mode)

    def _found(self, file: Path, text: str, declared: list[Change], inherited: list[Change]) -> list[Keys]:
        """The keys on the way to ctxls's that are not there for its sake alone."""
        keyed = [each for each in declared if not isinstance(each, TextBlock | IgnoreRule | OwnFile)]
        if not keyed:
            return []
        paths = dict.fromkeys(each.path[: depth + 1] for each in keyed for depth in range(len(each.path)))
        rest = self._edited(
            file, text, ConfigEdit(self._host, [], [c for c in inherited if type(c) is not JsonDefault])
        )
        present = toml_files.present if isinstance(keyed[0], TomlTable) else json_files.present
        return present(rest.removeprefix(_BOM), list(paths))

    def _edited(self, file: Path, text: str, wish: ConfigEdit) -> str:
        """The editors see neither a byte order mark nor a file's Windows line ends."""
        mark, body = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        windows = "\r\n" in body and not re.search(r"(?<!\r)\n|\r\r", body)
        body = body.replace("\r\n", "\n") if windows else body
        match [*wish.make, *wish.undo]:
            case []:
                return text
            case [OwnFile(text=own), *_]:
                body = own if wish.make else body if wish.spare else ""
            case [TextBlock(), *_]:
                body = text_blocks.edited(body, wish, lambda host: self._block_of(host, file))
            case [IgnoreRule(), *_]:
                body = ignore_files.edited(body, wish)
            case [TomlTable(), *_]:
                body = toml_files.edited(body, wish)
            case _:
                body = json_files.edited(body, wish)
        return mark + (body.replace("\n", "\r\n") if windows else body)

    def _block_of(self, host: str, file: Path) -> str:
        changes = setup_of(host).changes(self._place) if host in names_with("setup") else []
        return "\n".join(c.text for c in changes if isinstance(c, TextBlock) and os.path.realpath(c.file) == str(file))

    def carry_out(self) -> None:
        receipts = self._receipts
        receipts.folders |= {folder for each in self.writes if each.after for folder in missing_folders(each.file)}
        write_all([*self.writes, receipts.as_write()])
        for gone in (each.file for each in self.writes if each.after is None):
            for folder in (each for each in gone.parents if each in receipts.folders):
                with suppress(OSError):
                    folder.rmdir()
                    receipts.folders.remove(folder)
        write_all([receipts.as_write()])
