"""Saves a conversation to a JSON file, with its secrets masked, and loads it again."""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxls.activity.file_actions import FileAction
from ctxls.activity.known_task import KnownTask
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.errors import CtxlsError
from ctxls.memory.compression import secret_placeholder
from ctxls.memory.format_1_upgrade import upgrade_format_1
from ctxls.memory.history_repairs import drop_bound_thinking
from ctxls.memory.message import Json, Malformed, Message
from ctxls.memory.providers.message_building import rewrite_message
from ctxls.memory.providers.message_parsing import parse_message
from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.task_source import TaskSource
from ctxls.memory.window_state import WindowState
from ctxls.task.prompt_record import Prompt
from ctxls.task.state import TaskState

if TYPE_CHECKING:
    from cattrs import Converter

FORMAT = 2
_MOST_BYTES = 500_000_000
# Where a file keeps the fields of `WindowState` that have other names in the code. They are moved in this order.
_FILE_PATHS = {
    "known": "shown",
    "shown.progress": "shown.task",
    "recalled_notes": "shown.recalled",
    "prompts_seen": "shown.prompts",
    "carrying_cost": "rent",
    "appended_tokens": "everything",
    "archive.code.outdated": "archive.code.doubtful",
}


@dataclass
class Saved:
    conversation: str
    agent: str
    settings: dict[str, Any]  # those that the program gave
    task: TaskState
    state: WindowState
    prompts: list[Prompt] = field(default_factory=list)

    def replaces_record_of(self, task_source: TaskSource) -> bool:
        """Say whether these prompts should replace the task source's. They do not if the task has ended since."""
        record = task_source.prompts()
        if not record:
            return not (task_source.was_known and task_source.tasks_ended())
        if self.agent or not self.prompts:
            return False
        return record[0].key == self.prompts[0].key or all(prompt.kind == "excerpt" for prompt in record)


def _without_secret_files(message: Message) -> Message:
    results = {each.id: secret_placeholder(each) for each in message.results if each.secret}
    writing = [each for each in message.calls if each.action.secret and each.action.changes]
    arguments = {each.id: {"path": each.action.secret} for each in writing}
    message = rewrite_message(message, results=results, arguments=arguments) if results or arguments else message
    return replace(message, calls=[each._replace(parsed_action=each.action.without_secret()) for each in message.calls])


def _without_secrets(saved: Saved) -> Saved:
    """Mask the secrets. A changed message is not what the model saw, so the thinking signed after it goes too."""
    state = saved.state
    messages, unanswered = (list(map(_without_secret_files, each)) for each in (state.messages, state.unanswered))
    clean = masked_copy(replace(saved, settings={}, state=replace(state, messages=messages, unanswered=unanswered)))
    pairs = zip(state.messages + state.unanswered, clean.state.messages + clean.state.unanswered, strict=True)
    altered = {at: new for at, (old, new) in enumerate(pairs) if new.wire != old.wire}
    for message in altered.values():
        message.measured = False
    if altered:
        drop_bound_thinking(clean.state, min(altered), lambda message: message)  # they are counted on loading
    return replace(saved, task=clean.task, state=clean.state)


def _converter() -> "Converter":
    """Return a converter that writes named tuples by name too, so that they can gain fields."""
    from cattrs.cols import namedtuple_dict_structure_factory, namedtuple_dict_unstructure_factory
    from cattrs.preconf.json import make_converter

    converter = make_converter()
    for record in (TaskState, Prompt, KnownTask):
        converter.register_unstructure_hook(record, namedtuple_dict_unstructure_factory(record, converter))
        converter.register_structure_hook(record, namedtuple_dict_structure_factory(record, converter))

    def write_call(call: ToolCall) -> Json:
        return {"id": call.id, "name": call.name, "arguments": call.arguments, "action": vars(call.action)}

    def read_call(data: Json, _: type) -> ToolCall:
        action = converter.structure(data["action"], FileAction)
        return ToolCall(str(data["name"]), dict(data["arguments"]), str(data["id"]), action)

    converter.register_unstructure_hook(ToolCall, write_call)
    converter.register_structure_hook(ToolCall, read_call)
    return converter


def _move(data: Any, source: str, target: str) -> None:
    """Move a value from one dotted path to another. Data that lacks it, or is damaged, is left for cattrs to judge."""
    (*source_parents, source_key), (*target_parents, target_key) = source.split("."), target.split(".")
    with suppress(KeyError, TypeError, AttributeError):
        reduce(getitem, target_parents, data)[target_key] = reduce(getitem, source_parents, data).pop(source_key)


def save(file: Path, saved: Saved) -> None:
    """Write a file that only its owner can read. If that fails, an earlier file is unchanged."""
    data = {"format": FORMAT} | _converter().unstructure(_without_secrets(saved))
    for field_path, file_path in _FILE_PATHS.items():
        _move(data["state"], field_path, file_path)
    try:
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False, encoding="utf-8") as draft:
            try:
                json.dump(data, draft)
                draft.flush()
                os.fsync(draft.fileno())
                draft.close()
                os.replace(draft.name, file)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise CtxlsError(f"Cannot save the conversation to {file}: {error.strerror}.") from None


def load(file: Path) -> Saved:
    from cattrs import BaseValidationError, transform_error

    try:
        if file.stat().st_size > _MOST_BYTES:
            raise CtxlsError(f"{file} is larger than {_MOST_BYTES // 1_000_000} MB, the most that ctxls loads.")
        data = json.loads(file.read_bytes())
        if not isinstance(data, dict) or type(data.get("format")) is not int:
            raise ValueError("it has no format number")
        if data["format"] > FORMAT:
            raise CtxlsError(f"{file} was saved by a newer ctxls (format {data['format']}). Upgrade ctxls.")
        for field_path, file_path in reversed(_FILE_PATHS.items()):
            _move(data.get("state"), file_path, field_path)
        saved = _converter().structure(data, Saved)
        state = saved.state
        for message in state.messages + state.unanswered + state.waiting + state.held:
            try:
                parse_message(message.wire)
            except Malformed as error:
                raise ValueError(f"message {message.position} cannot be sent: {error}") from None
        if data["format"] == 1:
            saved.task, saved.prompts = upgrade_format_1(saved.task, state)
        return saved
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError, RecursionError, BaseValidationError) as error:
        cause = transform_error(error)[0] if isinstance(error, BaseValidationError) else error
        raise CtxlsError(f"{file} is not a saved conversation, or is damaged: {cause}") from None
