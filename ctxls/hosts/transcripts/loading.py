"""Recorded conversations, as the messages that their model was sent: any host's transcript, or plain messages."""

import logging
from pathlib import Path
from typing import NamedTuple

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.hosts import module_of
from ctxls.hosts.entries import WAITING, Cursor, TranscriptItem, TranscriptMark, vetted
from ctxls.hosts.transcripts.api_messages import Recorded, dialogue_of
from ctxls.hosts.transcripts.file_encodings import text_of_file
from ctxls.hosts.transcripts.host_detection import NoHost, host_of_transcript, host_titles
from ctxls.hosts.transcripts.message_lists import messages_in


class Transcript(NamedTuple):
    messages: list[Recorded]
    unreadable: int  # records, such as a last one that is still being written


def read_transcript(file: Path, agent_key: AgentKey = DRAFT) -> Transcript:
    """`agent_key` chooses among the conversations and agents of a file that holds several."""
    try:
        host = host_of_transcript(file)
    except NoHost:
        transcript, fault = _of_plain_messages(file)
    else:
        transcript, fault = _of_host(file, agent_key._replace(host=host))
    if not transcript.messages:
        raise CtxlsError(f"{fault or f'{file}: it holds no messages'}, so there is nothing to replay.")
    if fault:
        logging.getLogger(__name__).warning("%s, so it is skipped.", fault)
    return transcript


def _of_host(file: Path, agent_key: AgentKey) -> tuple[Transcript, str]:
    reader = module_of(agent_key.host, "transcript")
    cursor: Cursor = {}
    try:
        entries = list(map(vetted, reader.entries(file, agent_key, cursor)))
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror}.") from None
    entries += map(TranscriptItem._make, cursor.get(WAITING, ()))
    unreadable = entries.count(TranscriptMark.SKIPPED) + int(cursor.get("unfinished", False))
    messages = dialogue_of(entries, getattr(reader, "API", "anthropic"))
    return Transcript(messages, unreadable), cursor.get("fault", "") if unreadable else ""


def _of_plain_messages(file: Path) -> tuple[Transcript, str]:
    messages, unreadable, fault = messages_in(text_of_file(file))
    if not messages:
        raise CtxlsError(
            f"{file}:{fault or ' it holds no messages'}, so this is not a list of messages, "
            f"or a transcript of any of these: {host_titles()}."
        )
    return Transcript(list(map(Recorded, messages)), unreadable), fault and f"{file}:{fault}"
