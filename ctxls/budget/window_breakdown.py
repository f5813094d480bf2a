"""Divides the total that a host reports among the zones, layers and items of its window."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from ctxls.activity.activity_log import relative_to_root
from ctxls.budget.window_tally import Tally, WindowItem
from ctxls.hosts.transcripts.entries import LASTING_KINDS
from ctxls.protocol.budget_records import Breakdown, BudgetItem, Layer, RepeatedRead, Zone

_MOST_LISTED = 10


def break_down(tally: Tally, root: Path) -> Breakdown:
    """Zones and layers each add up to the total. Our counts are scaled down where they would exceed it."""
    total, items, preamble = tally.total or 0, tally.held_items(), tally.undivided_preamble
    scale = min(1.0, total / max(1, preamble + sum(item.tokens for item in items)))
    zones: dict[Zone, int] = dict.fromkeys(get_args(Zone), 0)
    layers: dict[Layer, int] = dict.fromkeys(get_args(Layer), 0)
    for item in (WindowItem("system", "", 0, preamble), *items):
        zone, layer = _zone_and_layer(item)
        zones[zone] += int(item.tokens * scale)
        layers[layer] += int(item.tokens * scale)
    zones["unattributed"] = layers["unattributed"] = total - sum(zones.values())

    def describe(item: WindowItem, tokens: int | None = None) -> BudgetItem:
        return BudgetItem(
            label=item.label.replace(f"{root}/", "") or item.kind,
            kind=item.kind,
            tokens=int((item.tokens if tokens is None else tokens) * scale),
            turn=item.turn,
            path=relative_to_root(root, item.label if item.kind == "instructions" else item.path) or None,
            line=item.line,
            ref=item.ref or None,
            digest=item.digest,
        )

    by_size = sorted((item for item in items if item.tokens), key=lambda item: -item.tokens)
    repeats: list[RepeatedRead] = [
        {**describe(copies[-1], wasted_tokens(copies)), "times": len(copies)} for copies in repeated_reads(items)
    ]
    return Breakdown(
        zones=zones,
        layers=layers,
        partsSource="estimated" if tally.estimated or preamble or scale < 1 else "counted",
        toolDefinitions=int(sum(item.tokens for item in items if item.kind == "definition") * scale) or None,
        largest=[describe(item) for item in by_size[:_MOST_LISTED]],
        repeated=sorted(repeats, key=lambda each: -each["tokens"])[:_MOST_LISTED],
        noisy=[describe(item) for item in by_size if item.is_noisy][:_MOST_LISTED],
    )


def break_down_managed(total: int, usage: Mapping[str, Any]) -> Breakdown:
    """Where ctxls manages the history, the transcript holds more than the window, and `usage` says what was sent."""
    scale = min(1.0, total / max(1, usage["total"]))

    def scale_parts(name: str) -> dict[Any, int]:
        parts = {key: int(tokens * scale) for key, tokens in usage[name].items()}
        return parts | {"unattributed": total - sum(parts.values())}

    zones, layers = scale_parts("zones"), scale_parts("layers")
    return Breakdown(zones=zones, layers=layers, partsSource="estimated", largest=[], repeated=[], noisy=[])


def _zone_and_layer(item: WindowItem) -> tuple[Zone, Layer]:
    if item.kind == "instructions" or item.from_ctxls:
        return "requirements", "fixed"
    if item.kind in LASTING_KINDS:
        return "system", "fixed"
    if item.kind in ("call", "result", "notice"):
        return "tools", "tools_ref" if item.ref else "active"
    return "history", "archive" if item.kind == "summary" else "active"


def repeated_reads(items: list[WindowItem]) -> list[list[WindowItem]]:
    """Return each group of reads that show one file from the same line."""
    reads: dict[tuple[str, int], list[WindowItem]] = defaultdict(list)
    for item in items:
        if item.path:
            reads[item.path, item.line].append(item)
    return [copies for copies in reads.values() if len(copies) > 1]


def wasted_tokens(copies: list[WindowItem]) -> int:
    """Return the tokens of all the copies but the longest, which may hold more of a file than the others."""
    return sum(each.tokens for each in copies) - max(each.tokens for each in copies)
