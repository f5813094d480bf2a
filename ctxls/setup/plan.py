"""Works out what setting one host up, or removing its set-up, would write to each file, and then writes it."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ctxls.base.errors import BadConfig, CtxlsError
from ctxls.hosts import hosts_with, import_host_module
from ctxls.hosts import setup_changes as kinds
from ctxls.hosts.setup_changes import Change, Setup, SetupTarget
from ctxls.setup.configs import git_exclude_editor, json_editor, markdown_editor, toml_editor
from ctxls.setup.configs.atomic_writes import Write, missing_folders, read_content, write_all
from ctxls.setup.configs.edits import ConfigEdit, KeyPath
from ctxls.setup.configs.undo_records import UndoRecord, UndoRecords, are_same_changes

_BOM = "\ufeff"


def setup_of(host: str) -> Setup:
    if host not in (hosts := hosts_with("setup")):
        raise CtxlsError(f"{host[:50]!r} is not a host. The hosts are: {', '.join(hosts)}.")
    module: Setup = import_host_module(host, "setup")
    return module


def _owner_key(host: str, target: SetupTarget) -> str:
    return f"{host} user" if target.scope == "user" else f"{host} project {target.root}"


def was_set_up(host: str, target: SetupTarget) -> bool:
    """Return whether the host was set up there, whatever has become of its files since."""
    return bool(UndoRecords().changes_of(_owner_key(host, target)))


def _resolve_links(file: Path, target: SetupTarget) -> Path:
    """Return the real path. The user's own links may lead anywhere, but a repository's only to its working files."""
    real = Path(os.path.realpath(file))
    checkouts = (each for each in file.parents if os.path.lexists(each / ".git"))  # such as a worktree's main one
    top = target.root if file.is_relative_to(target.root) else next(checkouts, target.home)
    if real == file or target.scope == "user" or target.home.is_relative_to(top):
        return real
    if real.is_relative_to(top) and ".git" not in real.relative_to(top).parts:
        return real
    raise CtxlsError(
        f"{file} leads through a symbolic link to {real}, outside the workspace's own files. "
        "Replace the link, or use --user."
    )


def _decode(content: bytes | None) -> str:
    return (content or b"").decode(errors="surrogateescape")


class SetupPlan:
    """Creating a plan reads the files and changes nothing. It fails if any of them cannot be edited."""

    def __init__(self, host: str, target: SetupTarget, *, remove: bool = False) -> None:
        self._host, self._target, self._remove = host, target, remove
        self._owner = _owner_key(host, target)
        self._records = UndoRecords()
        self.declared: dict[Path, list[Change]] = {}  # what the host asks for now, by real path
        for change in setup_of(host).changes(target):
            file = _resolve_links(change.file, target)
            self.declared.setdefault(file, []).append(change._replace(file=file))
        self._recorded = self._records.changes_of(self._owner)  # what the last set-up made
        files = [*self.declared, *(_resolve_links(each, target) for each in self._recorded)]
        contents = {file: read_content(file) for file in files}
        # If there was no earlier set-up, an entry under ctxls's name is the user's own, and removal must restore it.
        self._is_first = not self._recorded and not any(self._shows_setup(*each) for each in contents.items())
        self.writes: list[Write] = []  # only those that change something
        for file, before in contents.items():
            try:
                if (write := self._plan_write(file, before)).after != before:
                    self.writes.append(write)
            except BadConfig as error:
                raise CtxlsError(f"{file}:{error.line}: {error}. Mend the file, then try again.") from None
            except RecursionError:
                raise CtxlsError(f"{file}: it is nested too deeply. Mend the file, then try again.") from None

    def matches_last_setup(self) -> bool:
        """Return whether the host asks for exactly the changes that the last set-up made."""
        return self._recorded.keys() == self.declared.keys() and all(
            are_same_changes(changes, self.declared[file]) for file, changes in self._recorded.items()
        )

    def changes_in(self, file: Path) -> list[Change]:
        """Return what set-up wants in that file, and what it put there earlier."""
        return [*self.declared.get(file, ()), *self._recorded.get(file, ())]

    def _shows_setup(self, file: Path, content: bytes | None) -> bool:
        """Return whether the file holds signs of a set-up for which there is no record."""
        text = _decode(content)
        if isinstance(self.declared[file][0], kinds.OwnFile):
            return "ctxls" in text
        signs = rf"(?:\|\| exec .{{0,4096}}|\.cmd\W*) hook {self._host}\b|<!-- ctxls:begin[\w ]* {self._host} "
        return str(self._target.launcher) in markdown_editor.without_block(text) or re.search(signs, text) is not None

    def _plan_write(self, file: Path, before: bytes | None) -> Write:
        """Return the file's new content, and update its undo record in memory."""
        text, declared = _decode(before), self.declared.get(file, [])
        if "\0" in text:
            raise BadConfig("it is not UTF-8 text (it holds a NUL byte)", text, text.index("\0"))
        if before is None:
            self._records.files[file] = UndoRecord(created=True)
        record = self._records.files.setdefault(file, UndoRecord())
        earlier = record.owners.pop(self._owner, [])
        others = [change for changes in record.owners.values() for change in changes]
        maybe_present = [] if self._is_first else [*declared, *earlier]
        make, undo = ([], maybe_present) if self._remove else (declared, earlier)
        if not (make or undo):
            return Write(file, before, before)
        if not (earlier or others):
            record.found = self._find_users_keys(file, text, maybe_present)
        original = self._text_without_setups(file, text, record, maybe_present, is_recorded=bool(earlier))
        if make or others:
            text = self._edit(file, text, ConfigEdit(self._host, make, undo, others, record.found))
            if make:
                record.owners[self._owner] = make
            record.remember(original, text)
        else:
            text = original
            is_ours = record.created or isinstance(undo[0], kinds.OwnFile)
            if is_ours and "".join(text.removeprefix(_BOM).split()) in ("", "{}"):
                return Write(file, before, None)
        mode = 0o600 if file.parent == self._target.home else 0o666  # a host may later keep a login there
        return Write(file, before, text.encode(errors="surrogateescape"), mode)

    def _text_without_setups(
        self, file: Path, text: str, record: UndoRecord, ours: list[Change], *, is_recorded: bool
    ) -> str:
        """Return the file as it would be without any set-up: from the record, or by editing if that is out of date."""
        to_undo = [(self._host, ours)]
        if (original := record.restore(text)) is None:
            original = text
            to_undo += [(owner.split()[0], changes) for owner, changes in record.owners.items()]
        elif is_recorded:
            return original
        for host, changes in to_undo:
            original = self._edit(file, original, ConfigEdit(host, [], changes, (), record.found))
        return original

    def _find_users_keys(self, file: Path, text: str, ours: list[Change]) -> list[KeyPath]:
        """Return the keys on the paths to ctxls's entries that the file would have without those entries."""
        keyed = [each for each in self.declared.get(file, ()) if isinstance(each, kinds.KeyedChange)]
        if not keyed:
            return []
        paths = list(dict.fromkeys(each.path[: depth + 1] for each in keyed for depth in range(len(each.path))))
        undo = [each for each in ours if not isinstance(each, kinds.JsonDefault)]
        rest = self._edit(file, text, ConfigEdit(self._host, [], undo)).removeprefix(_BOM)
        if isinstance(keyed[0], kinds.TomlTable):
            return toml_editor.existing_keys(rest, paths)
        return json_editor.existing_keys(rest, paths)

    def _edit(self, file: Path, text: str, edit: ConfigEdit) -> str:
        """Call the editor for the file's format, which sees neither a byte order mark nor Windows line ends."""
        body = text.removeprefix(_BOM)
        is_crlf = "\r\n" in body and not re.search(r"(?<!\r)\n|\r\r", body)
        body = body.replace("\r\n", "\n") if is_crlf else body
        match [*edit.make, *edit.undo]:
            case []:
                return text
            case [kinds.OwnFile(text=own), *_] if edit.make:
                body = own
            case [kinds.OwnFile(), *_]:
                body = body if edit.keep else ""
            case [kinds.TextBlock(), *_]:
                body = markdown_editor.apply_edit(body, edit, lambda host: self._block_of(host, file))
            case [kinds.IgnoreRule(), *_]:
                body = git_exclude_editor.apply_edit(body, edit)
            case [kinds.TomlTable(), *_]:
                body = toml_editor.apply_edit(body, edit)
            case _:
                body = json_editor.apply_edit(body, edit)
        body = body.replace("\n", "\r\n") if is_crlf else body
        return _BOM + body if text.startswith(_BOM) else body

    def _block_of(self, host: str, file: Path) -> str:
        changes = setup_of(host).changes(self._target) if host in hosts_with("setup") else []
        blocks = (each for each in changes if isinstance(each, kinds.TextBlock))
        return "\n".join(each.text for each in blocks if os.path.realpath(each.file) == str(file))

    def carry_out(self) -> None:
        """Write all the files or none, and then delete the folders that set-up made and that are now empty."""
        records = self._records
        records.folders |= {folder for each in self.writes if each.after for folder in missing_folders(each.file)}
        write_all([*self.writes, records.as_write()])
        for deleted in (each.file for each in self.writes if each.after is None):
            for folder in (each for each in deleted.parents if each in records.folders):
                with suppress(OSError):
                    folder.rmdir()
                    records.folders.remove(folder)
        write_all([records.as_write()])
