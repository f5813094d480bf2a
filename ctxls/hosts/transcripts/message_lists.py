"""Plain OpenAI or Anthropic messages, which no host wrote: a JSON list, an object with `messages`, or one a line."""

import json
import re
from typing import Any

from ctxls.hosts.transcripts.unreadable_records import cause_of

_MOST_UNREADABLE = 1_000  # lines before the first record


def messages_in(text: str) -> tuple[list[Any], int, str]:
    """Return the messages, how many lines are not JSON, and the number and the cause of the first such line."""
    try:
        records, unreadable, fault = _in_document(json.loads(text)), 0, ""
    except (ValueError, RecursionError) as error:
        records, unreadable, fault = _in_lines(text)
        if isinstance(error, json.JSONDecodeError) and not any(isinstance(each, dict) for each in records):
            fault = f"{error.lineno}: {cause_of(error)}"  # it is one document, or none
    return (
        [each for each in records if isinstance(each, dict) and each.get("role", "exit") != "exit"],
        unreadable,
        fault,
    )


def _in_document(whole: object) -> list[Any]:
    listed = whole.get("messages", [whole]) if isinstance(whole, dict) else whole
    records = listed if isinstance(listed, list) else []
    system = whole.get("system") if isinstance(whole, dict) else None
    return [{"role": "system", "content": system}, *records] if system else records


def _in_lines(text: str) -> tuple[list[Any], int, str]:
    records, unreadable, fault = [], 0, ""
    for line in re.finditer(r"\S[^\r\n]*", text):
        try:
            records.append(json.loads(line[0]))
        except (ValueError, RecursionError) as error:
            unreadable += 1
            if not fault:
                number = text.count("\n", 0, line.start()) + 1
                fault = f"{number}: {cause_of(error)}"
            if unreadable > _MOST_UNREADABLE and not records:
                break
    return records, unreadable, fault
