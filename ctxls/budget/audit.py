"""What every request pays for, and what could be cut."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ctxls.activity.activity_log import within
from ctxls.base.secrets import mask_typed
from ctxls.budget.shares import is_noisy, preamble_of, repeated_reads, waste_of
from ctxls.budget.tally import Tally, WindowItem

_SERVER = re.compile(r"mcp__(.+?)__|mcp_([^_]+)_")
_BUILT_IN = "(built in)"
_LONG_FILE = 2_000  # tokens
_WORTH_CUTTING = 100
_LARGE_PREAMBLE = 20_000  # more than a host needs for its own prompt and tools
_MOST_REPEATS = 5
_PLACES = {"notice": "added context", "result": "results", "user": "your messages"}
_ENOUGH_TURNS = 10  # to say that a tool is not used
_SHORTEST_LINE = 40  # characters


def _server_of(tool: str) -> str:
    return match[1] or match[2] if (match := _SERVER.match(tool)) else _BUILT_IN


def _servers(tally: Tally) -> list[dict[str, Any]]:
    grouped: dict[str, list[WindowItem]] = defaultdict(list)
    for each in tally.standing.values():
        if each.kind == "definition":
            grouped[_server_of(each.label)].append(each)
    servers = []
    for name, tools in grouped.items():
        unused = sorted((each for each in tools if each.label not in tally.used), key=lambda each: -each.tokens)
        servers.append(
            {
                "name": name,
                "tools": len(tools),
                "tokens": sum(each.tokens for each in tools),
                "unused": [{"name": each.label, "tokens": each.tokens} for each in unused],
            }
        )
    return sorted(servers, key=lambda each: -each["tokens"])


def _repeated_lines(files: Mapping[str, str], count: Callable[[str], int]) -> list[dict[str, Any]]:
    places: dict[str, list[str]] = defaultdict(list)
    for path, text in files.items():
        for line in (" ".join(each.split()).lstrip("-*# ") for each in mask_typed(text).splitlines()):
            if len(line) >= _SHORTEST_LINE and any(map(str.isalpha, line)):
                places[line].append(path)
    grouped: dict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
    for line, paths in places.items():
        if len(paths) > 1:
            grouped[tuple(dict.fromkeys(paths))].append((line, count(line) * (len(paths) - 1)))
    return [
        {
            "where": " and ".join(paths),
            "text": lines[0][0][:80],
            "times": len(lines),
            "tokens": sum(n for _, n in lines),
        }
        for paths, lines in grouped.items()
    ]


def _repeated_items(items: list[WindowItem], root: Path) -> Iterator[dict[str, Any]]:
    """What the window holds more than once: a file from the same line, or any other text word for word."""
    same: dict[tuple[str, int], list[WindowItem]] = defaultdict(list)
    for each in items:
        # Short results, such as an edit's, are alike by nature.
        if each.kind == "notice" or (each.kind in _PLACES and not each.path and each.tokens >= _WORTH_CUTTING):
            same[each.kind, each.digest].append(each)
    for copies in (*repeated_reads(items), *same.values()):
        last, tokens = copies[-1], waste_of(copies)
        where = "file reads" if last.path else _PLACES[last.kind]
        place = within(root, last.path) + f":{last.line}" * (last.line > 1)
        text = place if last.path else last.label.replace(f"{root}/", "")
        if tokens:
            yield {"where": where, "text": text, "times": len(copies), "tokens": tokens}


def _added(items: list[WindowItem]) -> list[dict[str, Any]]:
    """What the host and hooks have added, such as a list of skills, by kind."""
    tokens: dict[str, int] = defaultdict(int)
    for each in items:
        if each.kind == "notice":
            tokens[each.label] += each.tokens
    largest = sorted(tokens.items(), key=lambda each: -each[1])
    return [{"name": name, "tokens": n} for name, n in largest if n >= _WORTH_CUTTING]


def _tool_cuts(servers: list[dict[str, Any]], turns: int) -> Iterator[tuple[int, str]]:
    for server in servers:
        unused, name = server["unused"], server["name"]
        names = ", ".join(each["name"] for each in unused[:5]) + f" and {len(unused) - 5} more" * (len(unused) > 5)
        if len(unused) == server["tools"] and name != _BUILT_IN:
            advice = f"Turn off the MCP server {name} here: none of its tools was called in {turns:,} turns."
        else:
            advice = (
                f"Turn off unused tools, if the host lets you. In {turns:,} turns these were never called: {names}."
            )
        yield sum(each["tokens"] for each in unused), advice


def _repeat_advice(repeat: dict[str, Any]) -> str:
    where, text, times = repeat["where"], repeat["text"], repeat["times"]
    if where == "file reads":
        return f"{text} is in the window {times} times. ctxls's read_file does not send what the agent holds."
    if where in _PLACES.values():
        return f"The window holds this {times} times, in {where}: {text}"
    more = f" and {times - 1} more" if times > 1 else ""
    return f"Say once what is repeated in {where}: {text!r}{more}"


def audit(loaded: Sequence[Mapping[str, str]], tally: Tally, count: Callable[[str], int], root: Path) -> dict[str, Any]:
    """`loaded` has, for each host, the texts of its instruction files. Only one host's can repeat each other."""
    items = [each for each in tally.latest() if each.kind != "cleared"]
    recorded = [each for each in items if each.kind == "instructions"]
    on_disk = {path: count(text) for files in loaded for path, text in files.items()}
    # The transcript may know of more, such as a parent folder's. A bare name stands for all the files of that name.
    known = {name for path in on_disk for name in (path, Path(path).name)}
    sizes = on_disk | {path: each.tokens for each in recorded if (path := within(root, each.label)) not in known}
    undivided = max(0, preamble_of(tally) - (0 if recorded else sum(on_disk.values())))
    servers, turns = _servers(tally), len(tally.requests)
    lines = {each["where"]: each for files in loaded for each in _repeated_lines(files, count)}
    repeated = sorted([*lines.values(), *_repeated_items(items, root)], key=lambda each: -each["tokens"])
    cuts = [(each["tokens"], _repeat_advice(each)) for each in repeated[:_MOST_REPEATS]]
    for path, tokens in sizes.items():
        cuts.append((tokens - _LONG_FILE, f"Move what few tasks need out of {path}, into a file that it points to."))
    cuts += _tool_cuts(servers, turns) if turns >= _ENOUGH_TURNS else ()
    if noisy := sorted(filter(is_noisy, items), key=lambda each: -each.tokens):
        advice = f"Up to this much by trimming the output of commands (`ctxls setup`), such as {noisy[0].label}"
        cuts.append((sum(each.tokens for each in noisy), advice))
    return {
        "turns": turns,
        "latest": tally.total,
        "systemPrompt": sum(each.tokens for each in items if each.kind == "system") or None,
        "undivided": undivided or None,
        "instructions": [{"path": path, "tokens": tokens} for path, tokens in sizes.items()],
        "servers": servers,
        "added": _added(items),
        "repeated": repeated,
        "suggestions": [
            {"tokens": tokens, "advice": advice} for tokens, advice in sorted(cuts)[::-1] if tokens >= _WORTH_CUTTING
        ]
        + [{"tokens": None, "advice": _blind_advice(tally)}] * (undivided > _LARGE_PREAMBLE and turns >= _ENOUGH_TURNS),
    }


def _blind_advice(tally: Tally) -> str:
    """With no definitions to weigh, the calls still tell which servers are needed."""
    called = sorted(set(map(_server_of, tally.used)) - {_BUILT_IN})
    which = f"MCP servers besides {', '.join(called)}" if called else "MCP servers"
    return f"If {which} are on here, turn them off: none was called in {len(tally.requests):,} turns."
