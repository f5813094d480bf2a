"""Search, the same through every door. The code wing is loaded by the first search."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctxls.base.errors import CtxlsError
from ctxls.base.tokens import Counter

if TYPE_CHECKING:
    from ctxls.code.service.code_service import CodeService
    from ctxls.code.service.snapshot import Snapshot
    from ctxls.protocol.code_records import Hit

DEFAULT_LIMIT = 10
MOST_HITS = 500


@dataclass(frozen=True)
class Found:
    query: str
    hits: "list[Hit]"
    notices: list[str]  # why the hits may be fewer, or other, than they should be

    def capped_text(self, counter: Counter) -> str:
        from ctxls.code.packs.hits import capped

        return capped(self.hits, self.notices, counter.count)


def search(code: "CodeService", text: str, limit: int = DEFAULT_LIMIT) -> Found:
    from ctxls.code.files.text import encoding_notice
    from ctxls.code.search.precedents import precedents_in
    from ctxls.code.search.query import LONGEST, parse
    from ctxls.code.search.searcher import Searcher

    if limit < 1:
        raise CtxlsError(f"limit must be above 0, not {limit}.")
    text = text.encode(errors="replace").decode()  # JSON and the command line both allow lone surrogates
    query = parse(text)

    def ask(snapshot: "Snapshot") -> Found:
        history = code.history(snapshot.settings) if query.is_report else None
        precedents = precedents_in(history) if history else []
        hits = Searcher(snapshot.graph, snapshot.laid_over, snapshot.text, query, precedents).hits(
            min(limit, MOST_HITS)
        )
        notices = [] if snapshot.state.ready else [snapshot.notice("hits")]
        if query.shortened:
            notices.append(f"Note: only the query's first and last {LONGEST // 2:,} characters were used.")
        if limit > MOST_HITS == len(hits):
            notices.append(f"Note: a search gives at most {MOST_HITS} hits.")
        if unsaved := sorted({hit.path for hit in hits if snapshot.text(hit.path).unsaved}):
            notices.append(f"Unsaved in the editor, and searched as it reads there: {', '.join(unsaved[:10])}")
        if guessed := encoding_notice(snapshot.text(hit.path) for hit in hits):
            notices.append(guessed)
        return Found(text, hits, notices)

    return code.answer(ask)
