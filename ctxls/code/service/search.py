"""Runs a search of the code, for every entry point. The slow imports wait for the first search."""

from typing import TYPE_CHECKING

from ctxls.base.errors import CtxlsError

if TYPE_CHECKING:
    from ctxls.code.packs.search_results import SearchAnswer
    from ctxls.code.service.code_service import CodeService
    from ctxls.code.snapshot import Snapshot

DEFAULT_LIMIT = 10
MAX_HITS = 500


def search(code: "CodeService", text: str, limit: int = DEFAULT_LIMIT) -> "SearchAnswer":
    from ctxls.code.files.file_text import encoding_notice
    from ctxls.code.packs.search_results import SearchAnswer, exact_string_notice
    from ctxls.code.search.query import LONGEST, parse_query
    from ctxls.code.search.searcher import Searcher

    if limit < 1:
        raise CtxlsError(f"limit must be above 0, not {limit}.")
    text = text.encode(errors="replace").decode()  # JSON and the command line both allow lone surrogates
    query = parse_query(text)

    def ask(snapshot: "Snapshot") -> SearchAnswer:
        searcher = Searcher(snapshot, query)
        most = MAX_HITS + sum(map(len, searcher.exact_lines.values()))
        hits = searcher.hits(min(limit, most))
        notices = [snapshot.indexing_notice("hits"), exact_string_notice(searcher.exact_lines, hits)]
        if query.shortened:
            notices.append(f"Note: only the query's first and last {LONGEST // 2:,} characters were used.")
        if limit > most == len(hits):
            notices.append(f"Note: a search gives at most {MAX_HITS} hits, besides those of the exact string.")
        if unsaved := sorted({hit.path for hit in hits if snapshot.text(hit.path).unsaved}):
            notices.append(f"Unsaved in the editor, and searched as it reads there: {', '.join(unsaved[:10])}")
        notices.append(encoding_notice(snapshot.text(hit.path) for hit in hits))
        return SearchAnswer(text, hits, [each for each in notices if each])

    return code.answer(ask)
