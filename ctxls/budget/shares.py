"""Dividing a host's reported total among what its window holds."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ctxls.activity.activity_log import within
from ctxls.budget.tally import Tally, WindowItem
from ctxls.hosts.entries import STANDING
from ctxls.memory.messages import LAYERS, ZONES

UNATTRIBUTED = "unattributed"
_LARGEST = 10
_NOISY_TOKENS = 1_500
_TREND_TURNS = 20


def _places(held: WindowItem) -> tuple[str, str]:
    """Its zone and layer."""
    if held.kind in STANDING:
        return "requirements" if held.kind == "instructions" else "system", "fixed"
    if held.ours:
        return "requirements", "fixed"
    if held.kind in ("call", "result", "notice"):
        return "tools", "tools_ref" if held.ref else "active"
    return "history", "archive" if held.kind == "summary" else "active"


def preamble_of(tally: Tally) -> int:
    """The host's prompt and tools, where its transcript does not give them."""
    return 0 if any(each.kind == "definition" for each in tally.standing.values()) else tally.preamble or 0


def is_noisy(held: WindowItem) -> bool:
    """A command's long output that nothing trimmed."""
    return held.shell and not (held.ref or held.path) and held.tokens > _NOISY_TOKENS


def shares(tally: Tally, root: Path) -> dict[str, Any]:
    """Zones and layers each add up to the total. Our counts are scaled down where they would exceed it."""
    total = tally.total or 0
    items, preamble = [each for each in tally.latest() if each.kind != "cleared"], preamble_of(tally)
    scale = min(1.0, total / max(1, preamble + sum(each.tokens for each in items)))
    zones, layers = dict.fromkeys(ZONES, 0), dict.fromkeys(LAYERS, 0)
    for each in (WindowItem("system", "", 0, preamble), *items):
        zone, layer = _places(each)
        zones[zone] += int(each.tokens * scale)
        layers[layer] += int(each.tokens * scale)
    rest = {UNATTRIBUTED: total - sum(zones.values())}
    definitions = sum(each.tokens for each in items if each.kind == "definition")

    def shown(each: WindowItem) -> dict[str, Any]:
        path = within(root, each.label if each.kind == "instructions" else each.path)
        label = each.label.replace(f"{root}/", "") or each.kind
        described = {"label": label, "kind": each.kind, "tokens": int(each.tokens * scale), "turn": each.turn}
        return described | {"path": path or None, "line": each.line, "ref": each.ref or None, "digest": each.digest}

    by_size = sorted((each for each in items if each.tokens), key=lambda each: -each.tokens)
    repeats = [
        shown(copies[-1]) | {"times": len(copies), "tokens": int(waste_of(copies) * scale)}
        for copies in repeated_reads(items)
    ]
    return {
        "zones": zones | rest,
        "layers": layers | rest,
        "partsSource": "estimated" if tally.estimated or preamble or scale < 1 else "counted",
        "toolDefinitions": int(definitions * scale) or None,
        "largest": list(map(shown, by_size[:_LARGEST])),
        "repeated": sorted(repeats, key=lambda each: -each["tokens"])[:_LARGEST],
        "noisy": list(map(shown, filter(is_noisy, by_size)))[:_LARGEST],
    }


def managed_shares(total: int, usage: Mapping[str, Any]) -> dict[str, Any]:
    """Where ctxls manages the history, the transcript holds more than the window, and `usage` says what was sent."""
    scale = min(1.0, total / max(1, usage["total"]))
    parts = {name: {key: int(tokens * scale) for key, tokens in usage[name].items()} for name in ("zones", "layers")}
    divided = {name: each | {UNATTRIBUTED: total - sum(each.values())} for name, each in parts.items()}
    return divided | {"partsSource": "estimated", "largest": [], "repeated": [], "noisy": [], "turnsLeft": None}


def repeated_reads(items: list[WindowItem]) -> list[list[WindowItem]]:
    """Reads of a file from the same line."""
    reads: dict[tuple[str, int], list[WindowItem]] = defaultdict(list)
    for each in items:
        if each.path:
            reads[each.path, each.line].append(each)
    return [copies for copies in reads.values() if len(copies) > 1]


def waste_of(copies: list[WindowItem]) -> int:
    """All but the longest, which may hold more of a file than the others."""
    return sum(each.tokens for each in copies) - max(each.tokens for each in copies)


def cache_figures(tally: Tally) -> dict[str, Any]:
    known = [(tokens, cached) for _, tokens, cached in tally.requests if cached is not None]
    everything = sum(tokens for tokens, _ in known)
    return {
        "cached": tally.requests[-1][2] if tally.requests and not tally.behind else None,
        "cachedShare": round(sum(cached for _, cached in known) / everything, 3) if everything else None,
    }


def turns_left(tally: Tally, limit: int | None) -> int | None:
    """At the rate at which the last turns grew."""
    since = tally.compactions[-1][1] if tally.compactions else 0
    sizes = [tokens for _, tokens, _ in tally.requests[max(since, len(tally.requests) - _TREND_TURNS - 1) :]]
    if limit is None or len(sizes) < 3 or sizes[-1] <= sizes[0]:
        return None
    return max(0, (limit - sizes[-1]) * (len(sizes) - 1) // (sizes[-1] - sizes[0]))
