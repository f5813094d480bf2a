"""Reads which projects and hooks the user trusts from Codex's `config.toml`. ctxls never writes those records."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from ctxls.hosts.json_fields import Json, get_dict, get_str

TrustLevel = Literal["trusted", "untrusted", "changed", "disabled"]

_DEFAULT_SECONDS = 600


def trusts_project(config: Json, folders: list[Path]) -> bool:
    """Return whether the first of `folders` that has a record is trusted. A parent folder's record does not count."""
    levels = (get_str(get_dict(config, "projects").get(str(each)), "trust_level") for each in folders)
    return next(filter(None, levels), "") == "trusted"


def hook_trust_levels(config: Json, file: Path, hooks: Json, command: str) -> Iterator[tuple[str, TrustLevel]]:
    """Yield the event and the trust level of each hook that runs `command`. `hooks` is that key of `file`."""
    records = get_dict(get_dict(config, "hooks"), "state")
    for event, groups in hooks.items():
        label = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        for at, group in enumerate(groups):
            for index, hook in enumerate(group.get("hooks", ())):
                if get_str(hook, "command") == command:
                    record = get_dict(records, f"{file}:{label}:{at}:{index}")
                    yield event, _trust_level(record, _digest(label, get_str(group, "matcher"), hook))


def _trust_level(record: Json, digest: str) -> TrustLevel:
    if record.get("enabled") is False:
        return "disabled"
    if not (trusted := get_str(record, "trusted_hash")):
        return "untrusted"
    return "trusted" if trusted == digest else "changed"


def _digest(label: str, matcher: str, hook: Json) -> str:
    """Hash a hook as Codex does when the user trusts it."""
    identity: Json = {"event_name": label, "hooks": [{"async": False, "timeout": _DEFAULT_SECONDS} | hook]}
    identity |= {"matcher": matcher} if matcher else {}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
