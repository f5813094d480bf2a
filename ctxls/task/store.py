"""Stores tasks and prompts. Ended tasks and retired constraints are kept until the user erases them."""

import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.storage import Database
from ctxls.task.prompt_record import Prompt
from ctxls.task.schema import PROJECT_MIGRATIONS, TASK_MIGRATIONS
from ctxls.task.state import Rejected, TaskState

_PROJECT = 0  # the task id of the project's own constraints, in project.db
_LISTS = ("completed", "pending", "decisions", "written_by_agent")
_RULE_TABLES = _SUGGESTED, _CONFIRMED = "suggestions", "constraints"
_TEXTS = ("goal", "current_step", "phase")


class ConstraintOrigin(NamedTuple):
    origin: str
    turn: int | None
    created: float


class TaskStore:
    def __init__(self, workspace_folder: Callable[[], Path], project_folder: Callable[[], Path]) -> None:
        self._tasks = Database(lambda: workspace_folder() / "tasks.db", TASK_MIGRATIONS)
        self._project = Database(lambda: project_folder() / "project.db", PROJECT_MIGRATIONS)

    def read(self, agent_key: AgentKey) -> TaskState:
        """Return the agent's task. A new conversation sees the draft, which it will take over."""
        with self._tasks.reading() as tasks, self._project.reading() as project:
            main = DRAFT if _is_new(tasks, agent_key) else agent_key.main
            return _read_state(tasks, project, agent_key if agent_key.agent else main, main)

    def origins(self, agent_key: AgentKey) -> dict[str, ConstraintOrigin]:
        """Return where and when each constraint in force was given."""
        query = "SELECT text, origin, turn, created FROM {} WHERE task = ? AND retired IS NULL"
        with self._tasks.reading() as tasks, self._project.reading() as project:
            owners = (DRAFT,) if _is_new(tasks, agent_key) else (agent_key, agent_key.main)
            found = [task[:1] for each in owners if (task := _find_open_task(tasks, each))]
            rows = [row for table in _RULE_TABLES for task in found for row in tasks.execute(query.format(table), task)]
            rows += project.execute(query.format(_CONFIRMED), (_PROJECT,))
            return {row[0]: ConstraintOrigin(*row[1:]) for row in rows}

    def constraints_ever_given(self, agent_key: AgentKey) -> set[str]:
        """Return every constraint that the conversation or the project has had, even in tasks that have ended."""
        query = "SELECT text FROM {} JOIN tasks ON task = tasks.id WHERE host = ? AND conversation = ?"
        with self._tasks.reading() as tasks, self._project.reading() as project:
            rows = [row for table in _RULE_TABLES for row in tasks.execute(query.format(table), agent_key[:2])]
            rows += project.execute("SELECT text FROM constraints")
        return {text for (text,) in rows}

    def knows(self, agent_key: AgentKey) -> bool:
        with self._tasks.reading() as tasks:
            return _find_open_task(tasks, agent_key) is not None

    def adopt(self, agent_key: AgentKey) -> None:
        """Give the draft task to the conversation, if it is a new one."""
        with self._tasks.reading() as tasks:
            if not _is_new(tasks, agent_key):
                return
        with self._tasks.writing() as tasks:
            _ensure_task(tasks, agent_key.main)

    def change(
        self, agent_key: AgentKey, edit: Callable[[TaskState], TaskState], origin: str, turn: int | None = None
    ) -> TaskState:
        # The project's file is committed first: a crash between the two leaves a promoted rule in both.
        with self._tasks.writing() as tasks, self._project.writing() as project:
            task, main = _ensure_task(tasks, agent_key), _ensure_task(tasks, agent_key.main)
            after = edit(_read_state(tasks, project, agent_key, agent_key.main))
            written = {name: getattr(after, name) for name in (*_TEXTS, *_LISTS, "rejected")}
            tasks.execute("UPDATE tasks SET state = ? WHERE id = ?", (json.dumps(written), task))
            _set_rules(tasks, _CONFIRMED, task, after.own_constraints, origin, turn)
            if agent_key.agent:
                _set_rules(tasks, _CONFIRMED, main, after.inherited_constraints, origin)
            _set_rules(tasks, _SUGGESTED, main, after.suggested_constraints, origin, turn)
            _set_rules(project, _CONFIRMED, _PROJECT, after.project_constraints, origin)
        return after

    def prompts(self, agent_key: AgentKey, *, undone_too: bool = False) -> list[Prompt]:
        """Return the prompts of the conversation's current task, oldest first."""
        with self._tasks.reading() as tasks:
            found = _find_open_task(tasks, agent_key.main)
            rows = tasks.execute("SELECT * FROM prompts WHERE task = ? ORDER BY id", found[:1]) if found else ()
            record = [_prompt_from_row(*row[2:]) for row in rows]
        return [prompt for prompt in record if undone_too or prompt.kind != "undone"]

    def add_prompts(self, agent_key: AgentKey, prompts: Sequence[Prompt]) -> list[Prompt]:
        """Append the prompts that are not yet recorded, and return those with their turn numbers."""
        added: list[Prompt] = []
        with self._tasks.writing() as tasks:
            task = _ensure_task(tasks, agent_key.main)
            query = "SELECT turn, time, fingerprint FROM prompts WHERE task = ? ORDER BY id DESC LIMIT ?"
            latest = tasks.execute(query, (task, len(prompts))).fetchall()
            turn = (latest[0][0] or 0) if latest else 0
            for prompt in prompts:
                if any((prompt.time, prompt.fingerprint) == row[1:] for row in latest):
                    continue
                if prompt.kind != "gap":
                    turn = prompt.turn if prompt.turn and prompt.turn >= turn else turn + 1
                added.append(prompt._replace(turn=turn))
            _insert_prompts(tasks, task, added)
            for prompt in added:
                self._add_rules_of(agent_key, prompt)
        return added

    def rewrite_prompts(
        self, agent_key: AgentKey, edit: Callable[[list[Prompt]], list[Prompt]], *, with_new_rules: bool = True
    ) -> None:
        """Change the recorded prompts, undone ones included. A rule is dropped with the prompt that gave it."""
        with self._tasks.writing() as tasks:
            before = self.prompts(agent_key, undone_too=True)
            if (after := edit(before)) == before:
                return
            task = _ensure_task(tasks, agent_key.main)
            tasks.execute("DELETE FROM prompts WHERE task = ?", (task,))
            _insert_prompts(tasks, task, after)
            self.change(agent_key.main, lambda state: state.without_rules_of(before, unless_in=after), "prompt")
            known = {rule for prompt in before for rule in prompt.rules}
            for prompt in after:
                if with_new_rules and not known.issuperset(prompt.rules):
                    self._add_rules_of(agent_key, prompt)

    def _add_rules_of(self, agent_key: AgentKey, prompt: Prompt) -> None:
        if prompt.rules:
            rules = prompt.confirmed, prompt.suggested
            self.change(agent_key.main, lambda state: state.with_rules(*rules), "prompt", prompt.turn)

    def end(self, agent_key: AgentKey) -> TaskState:
        with self._tasks.writing() as tasks:
            tasks.execute("UPDATE tasks SET ended = ? WHERE id = ?", (time.time(), _ensure_task(tasks, agent_key)))
        return self.read(agent_key)

    def ended(self, agent_key: AgentKey) -> int:
        """Return how many of the agent's tasks have ended."""
        query = "SELECT count(ended) FROM tasks WHERE host = ? AND conversation = ? AND agent = ?"
        return int(self._tasks.query(query, *agent_key)[0][0])

    def erase(self, agent_key: AgentKey) -> bool:
        """Delete every task of the conversation for good. Return False if there was none."""
        where = "WHERE host = ? AND conversation = ?"
        with self._tasks.writing() as tasks:
            for table in (*_RULE_TABLES, "prompts"):
                tasks.execute(f"DELETE FROM {table} WHERE task IN (SELECT id FROM tasks {where})", agent_key[:2])
            dropped = tasks.execute(f"DELETE FROM tasks {where}", agent_key[:2]).rowcount
        self._tasks.shrink()
        for backup in self._tasks.file.parent.glob(f"{self._tasks.file.name}.format-*") if dropped else ():
            backup.unlink(missing_ok=True)  # it was made before a migration, and may hold the conversation too
        return bool(dropped)

    def version(self) -> object:
        return self._tasks.version(), self._project.version()

    def close(self) -> None:
        self._tasks.close()
        self._project.close()


def _is_new(tasks: sqlite3.Connection, agent_key: AgentKey) -> bool:
    query = "SELECT 1 FROM tasks WHERE host = ? AND conversation = ?"
    return agent_key != DRAFT and tasks.execute(query, agent_key[:2]).fetchone() is None


def _find_open_task(tasks: sqlite3.Connection, agent_key: AgentKey) -> tuple[int, str] | None:
    query = "SELECT id, state FROM tasks WHERE host = ? AND conversation = ? AND agent = ? AND ended IS NULL"
    row: tuple[int, str] | None = tasks.execute(query, agent_key).fetchone()
    return row


def _ensure_task(tasks: sqlite3.Connection, agent_key: AgentKey) -> int:
    """Return the id of the agent's open task, which is made if need be. A new conversation takes over the draft."""
    if _is_new(tasks, agent_key):
        draft = _ensure_task(tasks, DRAFT)
        tasks.execute("UPDATE tasks SET host = ?, conversation = ? WHERE id = ?", (*agent_key[:2], draft))
    if row := _find_open_task(tasks, agent_key):
        return row[0]
    query = "INSERT INTO tasks VALUES (NULL, ?, ?, ?, '{}', ?, NULL)"
    return tasks.execute(query, (*agent_key, time.time())).lastrowid or 0


def _read_state(
    tasks: sqlite3.Connection, project: sqlite3.Connection, agent_key: AgentKey, main: AgentKey
) -> TaskState:
    state = TaskState(project_constraints=tuple(_read_rules(project, _PROJECT)))
    if row := _find_open_task(tasks, main):
        inherited = tuple(_read_rules(tasks, row[0])) if agent_key != main else ()
        suggested = tuple(_read_rules(tasks, row[0], _SUGGESTED))
        state = state._replace(inherited_constraints=inherited, suggested_constraints=suggested)
    if (row := _find_open_task(tasks, agent_key)) is None:
        return state.deduplicated()
    stored = json.loads(row[1])
    stored |= {name: tuple(stored.get(name, ())) for name in _LISTS}
    stored["rejected"] = tuple(map(Rejected._make, stored.get("rejected", ())))
    return state._replace(**stored, own_constraints=tuple(_read_rules(tasks, row[0]))).deduplicated()


def _prompt_from_row(*columns: Any) -> Prompt:
    fields = dict(zip(Prompt._fields, columns, strict=True))
    return Prompt.from_json(fields | {name: json.loads(fields[name]) for name in ("confirmed", "suggested")})


def _insert_prompts(tasks: sqlite3.Connection, task: int, prompts: Sequence[Prompt]) -> None:
    rows = ([task, *(json.dumps(field) if isinstance(field, tuple) else field for field in each)] for each in prompts)
    tasks.executemany(f"INSERT INTO prompts VALUES (NULL, ?{', ?' * len(Prompt._fields)})", rows)


def _read_rules(db: sqlite3.Connection, task: int, table: str = _CONFIRMED) -> dict[str, int]:
    query = f"SELECT text, id FROM {table} WHERE task = ? AND retired IS NULL ORDER BY position"
    return dict(db.execute(query, (task,)))


def _set_rules(
    db: sqlite3.Connection, table: str, task: int, rules: Sequence[str], origin: str, turn: int | None = None
) -> None:
    known, now = _read_rules(db, task, table), time.time()
    if list(known) == list(rules):
        return
    gone = ((now, row) for rule, row in known.items() if rule not in rules)
    db.executemany(f"UPDATE {table} SET retired = ? WHERE id = ?", gone)
    for position, rule in enumerate(rules):
        if rule in known:
            db.execute(f"UPDATE {table} SET position = ? WHERE id = ?", (position, known[rule]))
        else:
            query = f"INSERT INTO {table} VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)"
            db.execute(query, (task, position, rule, origin, turn, now))
