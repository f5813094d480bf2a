"""Writes the notice for an attached agent: only what it does not know, constraints first, within the host's limit."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ctxls.activity.sessions import Session
from ctxls.base.secrets import mask_secrets
from ctxls.task import task_text
from ctxls.task.notice_mark import as_notice
from ctxls.task.prompt_record import Prompt, retired_rules
from ctxls.task.state import TaskState

if TYPE_CHECKING:
    from ctxls.task.prompts.rendering import PromptsText

_RECAP = as_notice("The history was compacted. This is from the task's record, and is not a new request.")
_RESERVED_BYTES = 400  # to say what was left out
_LIST_BYTES = 1_500
_LEDGER_SHARE = 0.2  # of the host's limit, which the user's prompts leave for what the agent did


class NoticeContent(NamedTuple):
    task: TaskState
    facts: list[str]  # the pinned notes
    recalled: Sequence[str] = ()  # other notes that bear on the task
    lost_packs: Sequence[str] = ()  # the labels of the packs that the last compaction took
    prompts: Sequence[Prompt] = ()  # the record, if the agent may have lost any of it
    retell: "Callable[[int], PromptsText] | None" = None  # writes out the prompts within so many bytes


class _BoundedText:
    """Collects lines for as long as they fit a number of bytes."""

    def __init__(self, free_bytes: int) -> None:
        self.lines: list[str] = []
        self.free_bytes = free_bytes

    def add(self, text: str) -> bool:
        text = mask_secrets(text)  # format 1 stored rules unmasked
        if (size := len(text.encode(errors="replace")) + 1) > self.free_bytes:
            return False
        self.lines.append(text)
        self.free_bytes -= size
        return True

    def add_list(self, heading: str, items: Sequence[str], most_bytes: int = _LIST_BYTES) -> None:
        """Add the items that fit, and say how many do not."""
        part = _BoundedText(min(most_bytes, self.free_bytes) - 30)
        if items and part.add(heading) and (taken := sum(part.add(f"- {each}") for each in items)):
            if taken < len(items):
                part.lines.append(f"- and {len(items) - taken:,} more")
            self.add("\n".join(part.lines))


def write_notice(session: Session, content: NoticeContent, most_bytes: int, how_to_show_task: Callable[[], str]) -> str:
    """Return the notice, and note in `session` that it was told. Constraints that do not fit go with the next hook."""
    task, notice = content.task, _BoundedText(most_bytes - _RESERVED_BYTES)
    news = session.known.news(task, content.facts)
    is_complete = _add_constraints(notice, session, news.rules)
    no_longer_in_force = dict.fromkeys(news.withdrawn + retired_rules(content.prompts, task.constraints))
    notice.add_list(task_text.WITHDRAWN, list(no_longer_in_force), most_bytes)
    session.forget_rules(news.withdrawn)
    if session.compacted_at:
        notice.add_list(task_text.UNCONFIRMED, news.unconfirmed, most_bytes)
    if news.progress is not None and not notice.add(news.progress or task_text.NO_PROGRESS):
        notice.add(task_text.short(task.without_constraints()))
        is_complete = False
    notice.add_list("Project facts:", news.facts, most_bytes)
    known = session.known.without_rules(news.unconfirmed).with_rules((), news.unconfirmed).with_facts(content.facts)
    session.known = known._replace(progress=task_text.progress(task), phase=task.phase)
    # If the rest has taken most of the limit, the prompts go with the next hook.
    if content.retell and notice.free_bytes >= most_bytes / 2:
        _add_prompts(notice, session, content, content.retell, most_bytes)
    if session.needs_recap:
        _add_ledger(notice, session, content.lost_packs)
    notice.add_list("Notes from earlier work:", content.recalled, most_bytes)

    heading = _RECAP if session.needs_recap else task_text.NEWS
    session.needs_recap = False
    if not (lines := list(filter(None, notice.lines))):
        return ""
    if not is_complete:
        lines.append(f"There is more than fits here. Before you go on, read it all: {how_to_show_task()}")
    return "\n".join([heading, *lines]).rstrip()


def _add_constraints(notice: _BoundedText, session: Session, rules: list[str]) -> bool:
    """Add them in order, up to the first that does not fit. Return whether they all fitted."""
    if rules:
        notice.add(task_text.RULES)
    all_fit, most_bytes, sent = True, notice.free_bytes, []
    for rule in rules:
        all_fit = all_fit and notice.add(f"- {rule}")
        if all_fit or len(rule.encode()) + 3 > most_bytes:  # one that will never fit is pointed to, once
            sent.append(rule)
    session.mark_rules_sent(sent)
    return all_fit


def _add_prompts(
    notice: _BoundedText,
    session: Session,
    content: NoticeContent,
    retell: "Callable[[int], PromptsText]",
    most_bytes: int,
) -> None:
    ledger = _BoundedText(ledger_limit := int(most_bytes * _LEDGER_SHARE))
    if session.needs_recap:
        _add_ledger(ledger, session, content.lost_packs)
    text, unsent = retell(notice.free_bytes - (ledger_limit - ledger.free_bytes) - 2)
    if text:
        notice.add(f"{text}\n")
    session.mark_rules_sent((), [rule for rule in content.task.suggested_constraints if rule in text])
    session.needs_prompts, session.unsent_prompts = False, [prompt.key for prompt in unsent]


def _one_line(name: str) -> str:
    """Remove line breaks, so that nothing that an agent writes can pose as a constraint."""
    return " ".join(name.splitlines())


def _add_ledger(notice: _BoundedText, session: Session, lost_packs: Sequence[str]) -> None:
    changed = [f"{path} ({times} times)" if times > 1 else path for path, times in reversed(session.changed.items())]
    notice.add_list("Files that you have changed:", list(map(_one_line, changed)))
    notice.add_list(
        "You no longer hold this code. Before you rely on it, get it again with get_project_context or a read:",
        [_one_line(each) for each in (*reversed(lost_packs), *(read.label for read in reversed(session.lost_reads)))],
    )
    commands = [f"{line} → {outcome}" if outcome else line for line, outcome in reversed(session.commands.items())]
    notice.add_list("Commands that you have run, the latest first:", commands)
