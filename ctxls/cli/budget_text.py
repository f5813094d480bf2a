"""Puts a budget into words: a report, or one line for a status line."""

from ctxls.protocol.budget_records import Budget

UNKNOWN = "ctx unknown"

_MOST_ITEMS = 8
_NO_AGENT_YET = [
    "No agent has been heard in this workspace yet, or not lately.",
    "Start one here and send it a prompt. `ctxls setup` attaches an agent, and `ctxls doctor` checks it.",
]


def _abbreviate(tokens: int) -> str:
    return f"{tokens / 1000:.0f}k" if tokens >= 10_000 else f"{tokens:,}"


def status_line(budget: Budget) -> str:
    total, window = budget["total"], budget["window"]
    if total is None or not (total or budget["conversation"]):
        return UNKNOWN
    parts = [f"ctx {'~' if budget['source'] == 'estimated' else ''}{_abbreviate(total)}"]
    if window and total <= window:
        about = "~" if budget["windowIsGuess"] else ""
        parts[0] += f"/{about}{_abbreviate(window)} ({about}{total / window:.0%})"
    if budget.get("compactedSince"):
        parts.append("compacted since")
    elif budget.get("turnsLeft") is not None:
        parts.append(f"~{budget['turnsLeft']:,} turns left")
    if (cached := budget.get("cached")) is not None and total:
        parts.append(f"{cached / total:.0%} cached")
    return " · ".join(parts)


def report(budget: Budget) -> list[str]:
    total, attached = budget["total"], "host" in budget
    if not (attached or budget["conversation"] or total):
        return _NO_AGENT_YET
    lines = []
    if whose := ", ".join(filter(None, [budget.get("host"), budget["conversation"], budget.get("title")])):
        lines.append(f"Conversation: {whose}")
    if total is None:
        return [*lines, "Tokens: unknown", budget["covers"]]
    detail = f"at turn {budget['turn']:,}" if attached else f"{budget['sent']:,} sent, {budget['staged']:,} staged"
    lines.append(f"{total:,} tokens{_against_ceiling(budget, total)}, {budget['source']}: {detail}")
    lines.append(_window_line(budget))
    if attached:
        lines += _compaction_and_cache_lines(budget)
    if budget["saved"]:
        lines.append(f"Saved: about {budget['saved']:,} tokens, net of what was added and fetched again")
    for name, sizes in (("Zones", budget["zones"]), ("Layers", budget["layers"])):
        parts = ", ".join(f"{key} {tokens:,}" for key, tokens in sizes.items())
        lines.append(f"{name} ({budget.get('partsSource', budget['source'])}): {parts}")
    lists = {
        "Largest": [(each["tokens"], f"{each['label']} (turn {each['turn']})") for each in budget.get("largest", ())],
        "Read again": [
            (each["tokens"], f"{each['path']}:{each['line']}, {each['times']} times")
            for each in budget.get("repeated", ())
        ],
        "Sent by ctxls": [(each.tokens, f"{each.label} ({each.via})") for each in budget["items"]],
    }
    for heading, rows in lists.items():
        if rows:
            lines += [f"{heading}:", *(f"{tokens:>8,}  {label}" for tokens, label in rows[:_MOST_ITEMS])]
    return [*lines, budget["covers"]]


def _against_ceiling(budget: Budget, total: int) -> str:
    if not (ceiling := budget["ceiling"]):
        return ""
    if budget["windowIsGuess"]:
        return f" of an assumed ceiling of {ceiling:,} (about {total / ceiling:.0%})"
    return f" of a ceiling of {ceiling:,} ({total / ceiling:.0%})"


def _window_line(budget: Budget) -> str:
    window, model, source = budget["window"], budget["model"], budget["windowSource"]
    if disproved := budget["windowDisproved"]:
        return f"Window: unknown. A request was larger than the {disproved:,} expected: check window_tokens."
    if not window:
        return f"Window: unknown{f' for {model}' if model else ''}. Set window_tokens in .ctxls.toml."
    if not budget["windowIsGuess"]:
        return f"Window: {window:,} ({', '.join(filter(None, [model, source]))})"
    why = f"as published for {model}; a host may give less" if source == "table" else "the editor's guess"
    return f"Window: assumed to be {window:,} ({why}). window_tokens in .ctxls.toml sets it."


def _compaction_and_cache_lines(budget: Budget) -> list[str]:
    limit, left, cached = budget["compactsAt"], budget["turnsLeft"], budget["cached"]
    when = (f"at about {limit:,}" if limit else "unknown") + (f", in about {left:,} turns" if left is not None else "")
    if limit and budget["windowIsGuess"]:
        when += ", if that is the window"
    if budget["marks"]:
        when += f"; {len(budget['marks']):,} so far"
    if budget["compactedSince"]:
        when += ", the last since this request"
    lines = [f"Compaction: {when}"]
    if cached is not None:
        lines.append(f"Cached: {cached:,} of this request, {budget['cachedShare'] or 0:.0%} of all")
    if budget["skipped"]:
        lines.append(f"Skipped: {budget['skipped']:,} records that could not be read")
    return lines
