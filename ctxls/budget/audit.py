"""Weighs what every request of a conversation pays for, and suggests what to cut."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctxls.activity.activity_log import relative_to_root
from ctxls.activity.sessions import Session
from ctxls.base.secrets import mask_typed
from ctxls.base.settings import Settings
from ctxls.base.tokens.counter import Source, Vocabulary
from ctxls.budget.transcript_tail import TranscriptFollower
from ctxls.budget.window_breakdown import repeated_reads, wasted_tokens
from ctxls.budget.window_tally import Tally, WindowItem
from ctxls.code.files.file_text import Unreadable, read
from ctxls.hosts import hosts_with, import_host_module
from ctxls.hosts.setup_changes import SCOPES, setup_target

_MCP_TOOL = re.compile(r"mcp__(.+?)__|mcp_([^_]+)_")
_BUILT_IN = "(built in)"
_LONG_FILE_TOKENS = 2_000
_WORTH_CUTTING_TOKENS = 100
_LARGE_PREAMBLE_TOKENS = 20_000  # more than a host needs for its own prompt and tools
_MOST_REPEATS = 5
_MOST_TOOLS_NAMED = 5
_PLACES = {"notice": "added context", "result": "results", "user": "your messages"}
_ENOUGH_TURNS = 10  # to say that a tool is not used
_SHORTEST_LINE_CHARACTERS = 40


class NamedSize(NamedTuple):
    name: str
    tokens: int


class InstructionFile(NamedTuple):
    path: str
    tokens: int


class ToolServer(NamedTuple):
    name: str
    tools: int
    tokens: int
    unused: list[NamedSize]


class Repetition(NamedTuple):
    where: str
    text: str
    times: int
    tokens: int


class SuggestedCut(NamedTuple):
    tokens: int | None  # what it would save in each request
    advice: str


class Audit(NamedTuple):
    """What `ctxls audit --json` prints."""

    conversation: str | None
    source: Source
    turns: int
    latest: int | None  # the tokens of the latest request
    systemPrompt: int | None
    undivided: int | None  # the host's prompt and tools, where its transcript does not give them
    instructions: list[InstructionFile]
    servers: list[ToolServer]
    added: list[NamedSize]  # what the host and hooks have added, such as a list of skills, by kind
    repeated: list[Repetition]
    suggestions: list[SuggestedCut]


@dataclass(frozen=True)
class Auditor:
    root: Path
    settings: Callable[[], Settings]
    vocabulary: Vocabulary
    follower: TranscriptFollower

    def audit(self, session: Session | None) -> Audit:
        """With no session, weigh every host's instruction files. A transcript from elsewhere has only its own."""
        hosts = [
            each for each in hosts_with("setup") if not session or (session.seen and each == session.agent_key.host)
        ]
        counter, files_by_host = self.vocabulary.counter(), list(map(self._read_instructions, hosts))
        on_disk = {path: counter.count(text) for files in files_by_host for path, text in files.items()}
        # Only files that one host loads together can repeat each other.
        lines = {each.where: each for files in files_by_host for each in _repeated_lines(files, counter.count)}
        with self.follower.lock:
            tally = self.follower.tally(session) if session else Tally()
            items = tally.held_items()
            recorded = {
                relative_to_root(self.root, item.label): item.tokens for item in items if item.kind == "instructions"
            }
            # The transcript may know of more, such as a parent folder's. A bare name stands for all files of that name.
            known = {name for path in on_disk for name in (path, Path(path).name)}
            sizes = on_disk | {path: tokens for path, tokens in recorded.items() if path not in known}
            audit = Audit(
                conversation=str(session.agent_key) if session and session.agent_key.conversation else None,
                source=counter.source,
                turns=len(tally.requests),
                latest=tally.total,
                systemPrompt=sum(item.tokens for item in items if item.kind == "system") or None,
                undivided=max(0, tally.undivided_preamble - (0 if recorded else sum(on_disk.values()))) or None,
                instructions=[InstructionFile(*each) for each in sizes.items()],
                servers=_tool_servers(tally),
                added=_added_context(items),
                repeated=sorted([*lines.values(), *_repeated_items(items, self.root)], key=lambda each: -each.tokens),
                suggestions=[],
            )
            return audit._replace(suggestions=_suggest_cuts(audit, tally))

    def _read_instructions(self, host: str) -> dict[str, str]:
        """A repository's file is read only if it lies inside the workspace; the user's own may lead anywhere."""
        texts: dict[Path, tuple[str, str]] = {}
        for scope in SCOPES:
            for file in import_host_module(host, "setup").instruction_files(setup_target(self.root, scope)):
                real = file.resolve()
                with suppress(Unreadable):
                    folder = self.root if scope == "project" else real.parent
                    text = read(folder, relative_to_root(folder, str(real)), self.settings())
                    texts.setdefault(real, (relative_to_root(self.root, str(file)), text.content))
        return dict(texts.values())


def _server_of(tool: str) -> str:
    return match[1] or match[2] if (match := _MCP_TOOL.match(tool)) else _BUILT_IN


def _tool_servers(tally: Tally) -> list[ToolServer]:
    by_server: dict[str, list[NamedSize]] = defaultdict(list)
    for item in tally.fixed.values():
        if item.kind == "definition":
            by_server[_server_of(item.label)].append(NamedSize(item.label, item.tokens))
    servers = []
    for name, tools in by_server.items():
        unused = sorted((tool for tool in tools if tool.name not in tally.called_tools), key=lambda tool: -tool.tokens)
        servers.append(ToolServer(name, len(tools), sum(tool.tokens for tool in tools), unused))
    return sorted(servers, key=lambda server: -server.tokens)


def _added_context(items: list[WindowItem]) -> list[NamedSize]:
    tokens: Counter[str] = Counter()
    for item in items:
        if item.kind == "notice":
            tokens[item.label] += item.tokens
    return [NamedSize(name, size) for name, size in tokens.most_common() if size >= _WORTH_CUTTING_TOKENS]


def _repeated_lines(files: Mapping[str, str], count: Callable[[str], int]) -> Iterator[Repetition]:
    """Yield one repetition for each set of instruction files that have lines in common."""
    paths_of_line: dict[str, list[str]] = defaultdict(list)
    for path, text in files.items():
        for line in (" ".join(each.split()).lstrip("-*# ") for each in mask_typed(text).splitlines()):
            if len(line) >= _SHORTEST_LINE_CHARACTERS and any(map(str.isalpha, line)):
                paths_of_line[line].append(path)
    shared_lines: dict[str, list[str]] = defaultdict(list)
    for line, paths in paths_of_line.items():
        if len(paths) > 1:
            shared_lines[" and ".join(dict.fromkeys(paths))].append(line)
    for where, lines in shared_lines.items():
        tokens = sum(count(line) * (len(paths_of_line[line]) - 1) for line in lines)
        yield Repetition(where, lines[0][:80], len(lines), tokens)


def _repeated_items(items: list[WindowItem], root: Path) -> Iterator[Repetition]:
    """Yield what the window holds more than once: a file from the same line, or any other text word for word."""
    same: dict[tuple[str, int], list[WindowItem]] = defaultdict(list)
    for item in items:
        # Short results, such as an edit's, are alike by nature.
        if item.kind == "notice" or (item.kind in _PLACES and not item.path and item.tokens >= _WORTH_CUTTING_TOKENS):
            same[item.kind, item.digest].append(item)
    for copies in (*repeated_reads(items), *same.values()):
        last, tokens = copies[-1], wasted_tokens(copies)
        if tokens and last.path:
            line = f":{last.line}" if last.line > 1 else ""
            yield Repetition("file reads", relative_to_root(root, last.path) + line, len(copies), tokens)
        elif tokens:
            yield Repetition(_PLACES[last.kind], last.label.replace(f"{root}/", ""), len(copies), tokens)


def _suggest_cuts(audit: Audit, tally: Tally) -> list[SuggestedCut]:
    cuts = [(each.tokens, _advice_on_repetition(each)) for each in audit.repeated[:_MOST_REPEATS]]
    for path, tokens in audit.instructions:
        advice = f"Move what few tasks need out of {path}, into a file that it points to."
        cuts.append((tokens - _LONG_FILE_TOKENS, advice))
    if audit.turns >= _ENOUGH_TURNS:
        for server in audit.servers:
            cuts.append((sum(tool.tokens for tool in server.unused), _advice_on_server(server, audit.turns)))
    if noisy := [item for item in tally.held_items() if item.is_noisy]:
        largest = max(noisy, key=lambda item: item.tokens)
        advice = f"Up to this much by trimming the output of commands (`ctxls setup`), such as {largest.label}"
        cuts.append((sum(item.tokens for item in noisy), advice))
    found = [SuggestedCut(tokens, advice) for tokens, advice in sorted(cuts)[::-1] if tokens >= _WORTH_CUTTING_TOKENS]
    if (audit.undivided or 0) > _LARGE_PREAMBLE_TOKENS and audit.turns >= _ENOUGH_TURNS:
        # There are no definitions to weigh, but the calls still tell which servers are needed.
        called = sorted(set(map(_server_of, tally.called_tools)) - {_BUILT_IN})
        which = f"MCP servers besides {', '.join(called)}" if called else "MCP servers"
        advice = f"If {which} are on here, turn them off: none was called in {audit.turns:,} turns."
        found.append(SuggestedCut(None, advice))
    return found


def _advice_on_server(server: ToolServer, turns: int) -> str:
    if len(server.unused) == server.tools and server.name != _BUILT_IN:
        return f"Turn off the MCP server {server.name} here: none of its tools was called in {turns:,} turns."
    names = ", ".join(tool.name for tool in server.unused[:_MOST_TOOLS_NAMED])
    if len(server.unused) > _MOST_TOOLS_NAMED:
        names += f" and {len(server.unused) - _MOST_TOOLS_NAMED} more"
    return f"Turn off unused tools, if the host lets you. In {turns:,} turns these were never called: {names}."


def _advice_on_repetition(repetition: Repetition) -> str:
    where, text, times, _ = repetition
    if where == "file reads":
        return f"{text} is in the window {times} times. ctxls's read_file does not send what the agent holds."
    if where in _PLACES.values():
        return f"The window holds this {times} times, in {where}: {text}"
    more = f" and {times - 1} more" if times > 1 else ""
    return f"Say once what is repeated in {where}: {text!r}{more}"
