"""ChatMemory: a conversation window for your own agent. docs/library.md is its manual."""

import json
import logging
import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.git_root import find_root
from ctxls.base.lazy_patterns import compile_all
from ctxls.base.secrets import mask_secrets, mask_typed
from ctxls.budget.timeline_recorder import TimelineRecorder
from ctxls.budget.window_size import ModelInfo, window_of
from ctxls.memory import handoffs, saving
from ctxls.memory.handoffs import Handoff
from ctxls.memory.message import Format, Json, Malformed, Message
from ctxls.memory.providers.message_building import tool_definition
from ctxls.memory.providers.message_parsing import parse_tools
from ctxls.memory.slide import Slide
from ctxls.memory.stale_results import pointer_to
from ctxls.memory.summariser import Summariser
from ctxls.memory.task_source import StoredTaskSource, TaskSource
from ctxls.memory.window import Usage, Window
from ctxls.memory.window_state import WindowState
from ctxls.outputs.trimming import trim
from ctxls.task.edits import END, edit_named
from ctxls.task.state import TaskState
from ctxls.tools.calling.registry import TOOLS
from ctxls.tools.calling.tool import Caller
from ctxls.workspace import Workspace

log = logging.getLogger("ctxls")

HOST = "chat"


class ChatMemory:
    """Append every message, and send what `build` returns. One thread uses it at a time.

    Keyword arguments beyond those named are settings, such as `profile="review"`.
    """

    def __init__(
        self,
        window_tokens: int | None = None,
        *,
        format: Format | None = None,
        root: str | os.PathLike[str] | None = None,
        conversation: str | None = None,
        summariser: Summariser | None = None,
        on_slide: Callable[[Slide], object] | None = None,
        **settings: Any,
    ) -> None:
        if format not in (None, "openai", "anthropic"):
            raise CtxlsError(f"format must be 'openai' or 'anthropic', not {format!r}.")
        self._options = settings | ({} if window_tokens is None else {"window_tokens": window_tokens})
        self._workspace = Workspace(find_root(os.fspath(root) if root else None), overrides=self._options)
        if (window := window_of(ModelInfo(), self._workspace.settings()).tokens) is None:
            raise CtxlsError("The model's window is not known. Give window_tokens.")
        self._agent_key = AgentKey.parse(f"{HOST}:{conversation or uuid.uuid4().hex[:12]}")
        self._outputs = self._workspace.outputs.of(self._agent_key)
        self._summariser, self._on_slide = summariser, on_slide
        self._recorder: TimelineRecorder | None = None
        self._has_warned = False
        try:
            for store in (self._workspace.tasks, self._workspace.notes, self._workspace.timeline):
                store.version()  # this opens it, so that a store that cannot be used fails now and not in a turn
            self._task_source: TaskSource = StoredTaskSource(
                self._workspace.tasks, self._workspace.note_service, self._agent_key
            )
            self._recorder = TimelineRecorder(self._workspace.timeline, self._agent_key)
        except CtxlsError as error:
            log.warning("%s This conversation's task is kept in memory only.", error)
            self._task_source = TaskSource()
        self._open(WindowState(window, format))
        import_module("ctxls.outputs.cutting.trimmer")  # hooks load it on demand, but here that would slow a turn
        compile_all()

    def _open(self, state: WindowState) -> None:
        workspace = self._workspace
        counter = workspace.vocabulary.counter()
        self._window = Window(state, workspace.settings(), counter, self._outputs, self._task_source, self._summariser)

    def _after_slide(self, slide: Slide) -> None:
        if self._recorder is not None:
            self._recorder.slide(slide)
        if self._on_slide is not None:
            self._on_slide(slide)

    # Messages and requests

    def append(self, message: object, *, from_user: bool = True, usage: object = None) -> None:
        """Pass `from_user=False` for text in the user's role that is not the user's, or it is repeated as theirs.

        A reply's `usage` corrects the count. A whole response brings its own.
        """
        rules = len(self._window.state.rule_turns)
        self._window.append(message, from_user=from_user, usage=usage)
        if len(self._window.state.rule_turns) > rules and not self._has_warned and (advice := self.advice):
            self._has_warned = True
            log.warning("%s", advice)

    def append_pack(self, text: str) -> None:
        """Append code context in the user's role. It is not a prompt, and arrives whole however long it is."""
        self._window.append({"role": "user", "content": text}, from_user=False, is_pack=True)

    def build(self) -> list[Json]:
        """Return the messages to send, in the format in which they were appended."""
        self._prepare()
        return self._window.wires()[1]

    def request(self, tools: Sequence[Json] = (), *, own_tools: bool = True) -> Json:
        """Return the arguments for the SDK's `create`: `messages`, `tools` with yours, and Anthropic's `system`."""
        state = self._window.state
        try:
            caller_tools = parse_tools(list(tools))
        except Malformed as error:
            raise CtxlsError(f"The tools were refused: {error}.") from None
        if caller_tools:
            state.settle_api("openai" if "function" in caller_tools[0] or "custom" in caller_tools[0] else "anthropic")
        self._window.offer_tools(caller_tools, self._own_tools if own_tools else None)
        self._prepare()
        system, messages = self._window.wires(system_apart=True)
        optional = {"system": system, "tools": self._window.tools()}
        return {name: value for name, value in optional.items() if value} | {"messages": messages}

    def _prepare(self) -> None:
        if slide := self._window.prepare():
            self._after_slide(slide)
        usage = self.usage
        log.info("%s", usage)
        if self._recorder is not None:
            self._recorder.request(self._window.state.turn, usage)

    @property
    def usage(self) -> Usage:
        """How full the window is. As a string, it is the `[CTX]` line."""
        return self._window.usage()

    @property
    def messages(self) -> list[Message]:
        """What the window holds, each with its role, kind, tokens, time, priority and level. Do not change them."""
        return list(self._window.state.messages)

    @property
    def conversation(self) -> str:
        """The conversation's name, as `--conversation` takes it."""
        return str(self._agent_key)

    # The task

    @property
    def task(self) -> TaskState:
        return self._task_source.task()

    @property
    def constraints(self) -> list[str]:
        return list(self.task.constraints)

    @property
    def advice(self) -> str | None:
        """A warning for the user, if the constraints have grown too long."""
        return self._workspace.task_editor.advice_on(self.task)

    def edit_task(self, action: str, text: str = "", detail: str = "") -> TaskState:
        """Make one of the user's edits, as `ctxls task` makes them."""
        if action != END:
            return self._task_source.change(edit_named(action, text, detail), "library", self._window.state.turn)
        self._task_source.end_task()
        self._window.follow_task()
        return self.task

    # Tools

    def tools(self) -> list[Json]:
        """Return the definitions of ctxls's tools. They follow a change of phase at the next slide."""
        return self._window.own_tool_definitions(self._own_tools)

    def _own_tools(self, phase: str) -> list[Json]:
        api = self._window.state.api
        return [
            tool_definition(api, name, tool.description, tool.schema)
            for name, tool in TOOLS.items()
            if phase in tool.phases
        ]

    def call_tool(self, name: str, arguments: str | Mapping[str, Any] | None = None) -> str:
        """Run one of ctxls's tools. A mistake is answered with how to ask again, as that is what the model needs."""
        try:
            values = json.loads(arguments or "{}") if isinstance(arguments, str) else dict(arguments or {})
        except (ValueError, RecursionError) as error:
            return f"The arguments are not JSON: {error}."
        caller = Caller(self._agent_key, task_source=self._task_source, max_tokens=self._window.policy.low // 2)
        try:
            text = self._workspace.tools.call(name, values, caller)
        except CtxlsError as error:
            return mask_secrets(str(error))
        repeatable = TOOLS[name].read_only and not (values or {}).get("refresh")
        return (repeatable and pointer_to(text, self._window.state.messages)) or text

    def trim(self, output: str | bytes, *, command: str = "", exit_status: int | None = None) -> str:
        """Return your own tool's output, trimmed for the model."""
        workspace = self._workspace
        trimmed = trim(output, self._outputs, workspace.settings(), command=command, exit_status=exit_status)
        if trimmed.ref and self._recorder is not None:
            label = mask_typed(command) or trimmed.kind
            workspace.accounting.record_trim(label, len(output), trimmed.text, trimmed.ref, self._agent_key)
        return trimmed.text

    # Several agents

    def handoff(self, summary: str | None = None) -> Handoff:
        """Return a summary of where this agent has got to, for another agent."""
        whole = handoffs.handoff_from(self._window.state, self.task, self._agent_key.agent or "the main agent", summary)
        tokens = self._workspace.settings().handoff_tokens
        record = "" if self._agent_key.agent else self._window.retell_prompts(tokens // 2)
        whole = replace(whole, prompts=tuple(self._task_source.prompts()), record=record)
        return handoffs.shorten_handoff(whole, tokens, self._workspace.vocabulary.counter().count, self._outputs.put)

    def receive(self, handoff: Handoff) -> None:
        """Another conversation's prompts and constraints are the user's words too, and become this one's."""
        handoffs.merge_into_task(handoff, self._task_source, self._window.state.turn)
        self.append({"role": "user", "content": str(replace(handoff, constraints=(), record=""))}, from_user=False)

    def sub_agent(self, name: str, prompt: str, window_tokens: int | None = None) -> "ChatMemory":
        """Start an agent with its own window and task, under these constraints. Its prompt is not the user's."""
        state = self._window.state
        settings: dict[str, Any] = self._options | {"window_tokens": window_tokens or state.window_tokens}
        agent = ".".join(filter(None, [self._agent_key.agent, name]))
        conversation = f"{self._agent_key.conversation}/{agent}"
        settings |= {"format": state.api, "root": self._workspace.root, "summariser": self._summariser}
        child = ChatMemory(conversation=conversation, **settings)
        if child._task_source.was_known:
            child.edit_task(END)
        child._task_source.is_sub_agents = True
        if not child._task_source.prompts():  # as where the task is kept in memory only
            child._task_source.replace_prompts(self._task_source.prompts())
        task = self.task
        handoffs.add_constraints(child._task_source, task.confirmed_constraints, task.suggested_constraints, 1)
        child._window.state.opening = 0
        child.append({"role": "user", "content": prompt}, from_user=False)
        return child

    # Saving

    def save(self, file: str | os.PathLike[str]) -> None:
        """Save the conversation, with secrets masked or left out. Stored originals stay in the workspace's state."""
        prompts = list(self._task_source.prompts())
        saving.save(
            Path(file), saving.Saved(*self._agent_key[1:], self._options, self.task, self._window.state, prompts)
        )

    @classmethod
    def load(cls, file: str | os.PathLike[str], **options: Any) -> Self:
        """Open a saved conversation, with the constructor's `options`. Edits of the task since the save still hold.

        Prompts that were appended since then are forgotten, as they are not in the history that goes on.
        """
        saved = saving.load(Path(file))
        agent_key = AgentKey(HOST, saved.conversation, saved.agent)
        arguments: dict[str, Any] = saved.settings | {"window_tokens": saved.state.window_tokens} | options
        memory = cls(conversation=str(agent_key).partition(":")[2], **arguments)
        if saved.replaces_record_of(memory._task_source):
            memory._task_source.replace_prompts(saved.prompts)
        if not memory._task_source.was_known:
            memory._task_source.change(saved.task.restored_over, "library")
        memory._open(replace(saved.state, window_tokens=memory._window.state.window_tokens))
        memory._window.recount()
        return memory

    def close(self) -> None:
        if self._recorder is not None:
            self._recorder.flush()
            self._workspace.upkeep.prune_if_due()
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
