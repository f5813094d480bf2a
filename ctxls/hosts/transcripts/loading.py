"""This module loads a recorded conversation as the messages that its model was sent.

The file is any host's transcript, or holds plain OpenAI or Anthropic messages: as a JSON list, as an object with
`messages`, or one a line.
"""

import json
import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.hosts import host_named
from ctxls.hosts.transcripts.api_messages import RecordedMessage, build_messages
from ctxls.hosts.transcripts.entries import TranscriptMark, validate_entry
from ctxls.hosts.transcripts.file_encodings import read_text
from ctxls.hosts.transcripts.following import Cursor, describe_error, release_waiting
from ctxls.hosts.transcripts.reader_lookup import UnknownTranscript, host_of_transcript, host_titles, transcript_reader

_MOST_UNREADABLE = 1_000  # lines before the first record


class Transcript(NamedTuple):
    messages: list[RecordedMessage]
    unreadable: int  # how many records were skipped, such as a last one that is still being written


def read_transcript(file: Path, agent_key: AgentKey = DRAFT) -> Transcript:
    """Return the file's messages. `agent_key` chooses among the conversations and agents of one that holds several."""
    try:
        host = host_of_transcript(file)
    except UnknownTranscript:
        transcript, problem = _load_plain_messages(file)
    else:
        transcript, problem = _load_host_transcript(file, agent_key._replace(host=host))
    if not transcript.messages:
        raise CtxlsError(f"{problem or f'{file}: it holds no messages'}, so there is nothing to replay.")
    if problem:
        logging.getLogger(__name__).warning("%s, so it is skipped.", problem)
    return transcript


def _load_host_transcript(file: Path, agent_key: AgentKey) -> tuple[Transcript, str]:
    cursor: Cursor = {}
    try:
        entries = list(map(validate_entry, transcript_reader(agent_key.host).read_entries(file, agent_key, cursor)))
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror}.") from None
    entries += release_waiting(cursor)
    unreadable = entries.count(TranscriptMark.SKIPPED) + int(cursor.get("unfinished", False))
    messages = build_messages(entries, host_named(agent_key.host).api)
    return Transcript(messages, unreadable), cursor.get("fault", "") if unreadable else ""


def _load_plain_messages(file: Path) -> tuple[Transcript, str]:
    text = read_text(file)
    try:
        records, unreadable, problem = _records_in_document(json.loads(text)), 0, ""
    except (ValueError, RecursionError) as error:
        records, unreadable, problem = _records_in_lines(text)
        if isinstance(error, json.JSONDecodeError) and not any(isinstance(each, dict) for each in records):
            problem = f"{error.lineno}: {describe_error(error)}"  # it is one broken document, and not JSON lines
    messages = [each for each in records if isinstance(each, dict) and each.get("role", "exit") != "exit"]
    if not messages:
        raise CtxlsError(
            f"{file}:{problem or ' it holds no messages'}, so this is not a list of messages, "
            f"or a transcript of any of these: {host_titles()}."
        )
    return Transcript(list(map(RecordedMessage, messages)), unreadable), problem and f"{file}:{problem}"


def _records_in_document(document: object) -> list[Any]:
    listed = document.get("messages", [document]) if isinstance(document, dict) else document
    records = listed if isinstance(listed, list) else []
    system = document.get("system") if isinstance(document, dict) else None
    return [{"role": "system", "content": system}, *records] if system else records


def _records_in_lines(text: str) -> tuple[list[Any], int, str]:
    """Return the records, how many lines are not JSON, and the number of the first such line with the cause."""
    records, unreadable, problem = [], 0, ""
    for line in re.finditer(r"\S[^\r\n]*", text):
        try:
            records.append(json.loads(line[0]))
        except (ValueError, RecursionError) as error:
            unreadable += 1
            if not problem:
                number = text.count("\n", 0, line.start()) + 1
                problem = f"{number}: {describe_error(error)}"
            if unreadable > _MOST_UNREADABLE and not records:
                break
    return records, unreadable, problem
