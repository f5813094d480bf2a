"""The hits of a search, as text."""

from collections.abc import Sequence

from ctxls.code.packs.layout import REQUIRED, Count, Entry, Form, Section, fit, more
from ctxls.code.packs.phrases import counted
from ctxls.protocol.code_records import Hit

CAP = 2_000
_BYTES_PER_TOKEN = 4  # the cap then also fits the least that any host shows inline
NOTHING = "Nothing matches. Try other words, or a part of the name."


def heading(hit: Hit) -> str:
    return f"{hit.path}:{hit.start}-{hit.end} {hit.symbol}".rstrip()


def written(hit: Hit) -> str:
    return f"{heading(hit)}\n  {hit.line}: {hit.text}" if hit.text else heading(hit)


def capped(hits: Sequence[Hit], notices: Sequence[str], count: Count) -> str:
    """The last hits lose their lines first, and then their places."""
    entries = [Entry([Form(1, heading(hit)), Form(2, written(hit))]) for hit in hits]
    rest = more(len(hits), entries, lambda n: f"({counted(n, 'more hit')} left out: `ctxls search` has no cap.)")
    said = [Entry([Form(REQUIRED, each)]) for each in (*notices, *([] if hits else [NOTHING]))]
    sections = [Section("Notice", said), Section("Hits", entries, rest=rest)]
    return fit(sections, CAP, lambda text: max(count(text), -(-len(text.encode()) // _BYTES_PER_TOKEN))).text
