"""Defines the tables that hold tasks, as a list of migrations. A released migration never changes."""

# `origin` is the entry point through which the user gave the constraint; `turn` is known when it came from a prompt.
_CONSTRAINTS = (
    """CREATE TABLE constraints (
        id INTEGER PRIMARY KEY, task INTEGER NOT NULL, position INTEGER NOT NULL, text TEXT NOT NULL,
        origin TEXT NOT NULL, turn INTEGER, created REAL NOT NULL, retired REAL)""",
    "CREATE INDEX constraints_in_force ON constraints (task, position) WHERE retired IS NULL",
)
_TASKS = (
    """CREATE TABLE tasks (
        id INTEGER PRIMARY KEY, host TEXT NOT NULL, conversation TEXT NOT NULL, agent TEXT NOT NULL,
        state TEXT NOT NULL, started REAL NOT NULL, ended REAL)""",
    "CREATE UNIQUE INDEX open_tasks ON tasks (host, conversation, agent) WHERE ended IS NULL",
    "CREATE INDEX all_tasks ON tasks (host, conversation)",
    *_CONSTRAINTS,
)
# Format 1 called every rule that it found in a prompt binding, and kept no prompts. Those rules become suggestions, and
# each is all that is known of its prompt.
_PROMPTS = (
    """CREATE TABLE suggestions (
        id INTEGER PRIMARY KEY, task INTEGER NOT NULL, position INTEGER NOT NULL, text TEXT NOT NULL,
        origin TEXT NOT NULL, turn INTEGER, created REAL NOT NULL, retired REAL)""",
    "CREATE INDEX suggestions_in_force ON suggestions (task, position) WHERE retired IS NULL",
    # The columns after `task` are the fields of `Prompt`. Its two lists of rules are JSON.
    """CREATE TABLE prompts (
        id INTEGER PRIMARY KEY, task INTEGER NOT NULL, text TEXT NOT NULL, turn INTEGER, kind TEXT NOT NULL,
        fingerprint INTEGER NOT NULL, confirmed TEXT NOT NULL, suggested TEXT NOT NULL, reply_to TEXT NOT NULL,
        time REAL NOT NULL)""",
    "CREATE INDEX prompts_by_task ON prompts (task)",
    "INSERT INTO suggestions SELECT * FROM constraints WHERE origin = 'prompt'",
    "DELETE FROM constraints WHERE origin = 'prompt'",
    """INSERT INTO prompts SELECT NULL, task, text, turn, 'excerpt', 0, '[]', json_array(text), '', created
        FROM suggestions WHERE retired IS NULL ORDER BY task, position""",
)

TASK_MIGRATIONS = [_TASKS, _PROMPTS]
PROJECT_MIGRATIONS = [_CONSTRAINTS]
