"""Writes docs/protocol.md, by filling the tables and the types into the prose of reference_template.md."""

import json
from pathlib import Path
from string import Template

from ctxls.protocol.lsp_records import CLIENT_NOTIFICATIONS, SERVER_NOTIFICATIONS
from ctxls.tools.calling.registry import TOOLS
from tests.generate import COMMAND
from tests.generate.records import CHOICES, RECORDS, REQUESTS
from tests.generate.typescript import choices_of, heading_of, member_of, type_of

_WIDTH = 130


def _table(headings, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def _tool_row(name, tool):
    required = tool.schema.get("required", ())
    arguments = (f"`{each}{'' if each in required else '?'}`" for each in tool.schema["properties"])
    first_sentence = tool.description.partition(". ")[0].removesuffix(".")
    summary = tool.editor.summary if tool.editor else first_sentence
    return f"`{name}`", ", ".join(arguments), summary, "Yes" if tool.read_only else "No", "Yes" if tool.editor else "No"


def _parameter(field):
    text = member_of(field).removesuffix(": string")
    if field.default:
        text += f" = {json.dumps(field.default)}"
    return f"`{text}` ({field.comment})" if field.comment else f"`{text}`"


def _parameters(record):
    return ", ".join(map(_parameter, record.fields))


def _interface(record):
    """A record whose fields have no comments takes one line, if it fits. Such fields share lines in the others."""
    lines = [f"// {record.docstring}"] if record.docstring else []
    whole = f"{heading_of(record)} {{ {'; '.join(map(member_of, record.fields))} }}"
    if len(whole) <= _WIDTH and not any(field.comment for field in record.fields):
        return "\n".join([*lines, whole])
    lines.append(f"{heading_of(record)} {{")
    can_join = False
    for field in record.fields:
        member = f"{member_of(field)};"
        if field.comment:
            lines.append(f"  {member:<32} // {field.comment}")
        elif can_join and len(lines[-1]) + len(member) < _WIDTH:
            lines[-1] += f" {member}"
        else:
            lines.append(f"  {member}")
        can_join = not field.comment
    return "\n".join([*lines, "}"])


def _types(module):
    kinds = (kind for kind in RECORDS if kind.__module__.endswith(module) and kind not in CLIENT_NOTIFICATIONS)
    return "\n".join(["```ts", *(_interface(RECORDS[kind]) for kind in kinds), "```"])


def page():
    return Template(Path(__file__).with_name("reference_template.md").read_text(encoding="utf-8")).substitute(
        command=COMMAND,
        tools=_table(
            ("Tool", "Arguments", "Purpose", "Read-only", "In VS Code"), [_tool_row(*each) for each in TOOLS.items()]
        ),
        requests=_table(
            ("Method", "Purpose", "Parameters", "Result"),
            [(f"`{r.method}`", r.summary, _parameters(r.params), f"`{type_of(r.result)}`") for r in REQUESTS],
        ),
        client_notifications=_table(
            ("Method", "Parameters"),
            [(f"`{method}`", _parameters(RECORDS[kind])) for kind, method in CLIENT_NOTIFICATIONS.items()],
        ),
        server_notifications=_table(
            ("Method", "Parameters"),
            [(f"`{method}`", f"`{type_of(kind)}`") for kind, method in SERVER_NOTIFICATIONS.items()],
        ),
        choices="\n".join(["```ts", *(f"type {name} = {choices_of(hint)};" for hint, name in CHOICES.items()), "```"]),
        **{name: _types(name) for name in ("code_records", "budget_records", "task_records", "setup_records")},
        other_records=_types("lsp_records"),
    )
