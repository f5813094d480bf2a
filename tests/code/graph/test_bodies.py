"""Tests functions that have several bodies. `tests/support/marks.py` explains the `@calls` marks."""

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.code.graph.resolution.fact_source import Interface
from ctxls.code.graph.resolution.linker import Linker
from ctxls.code.languages.build_variants import mark_conditional
from ctxls.code.languages.expressions import DEF, EITHER
from ctxls.code.languages.facts import CALLS, Facts
from tests.support.marks import check_marks


def test_the_bodies_of_one_declaration_are_one_function(project):
    check_marks(
        project.add("""
        --- clock.h
        long now(void);
        --- mac/clock.c
        long now(void) { return 1; }
        --- dos/clock.c
        long now(void) { return 2; }
        --- dos/timer.c
        long wait(void) { return now(); }  // @calls dos/clock.c:1 @not mac/clock.c:1 @calls now
        --- main.c
        int main(void) { return now(); }  // @calls dos/clock.c:1 @calls mac/clock.c:1 @calls now
    """)
    )
    assert "possible" not in project.pack("main")


def test_namesakes_in_separate_programs_stay_apart(project):
    check_marks(
        project.add("""
        --- one/a.c
        int start(void) { return 1; }
        --- two/a.c
        int start(void) { return 2; }
        --- main.c
        int main(void) { return start(); }  // @may one/a.c:1 @may two/a.c:1
    """)
    )
    with pytest.raises(CtxlsError, match="ambiguous"):
        project.callers("start")


def test_an_included_source_file_gives_its_static_functions(project):
    check_marks(
        project.add("""
        --- table.h
        static int grow(void);
        --- table.c
        static int grow(void) { return 0; }
        --- main.c
        #include "table.c"
        int main(void) { return grow(); }  // @calls table.c:1
    """)
    )


@pytest.mark.parametrize(
    ("marked", "certain"), [([], False), (["a"], False), (["a", "b.open"], True), ([""], True), (["b"], False)]
)
def test_a_use_of_namesakes_is_certain_if_each_is_conditional(marked, certain):
    facts = Facts(kinds={"a.open": "function", "b.open": "function"})
    for key in marked:
        mark_conditional(facts, key)

    class OneFile:
        def interface(self, path):
            return Interface(facts.kinds, facts.meanings)

    edges = Linker(OneFile()).link("a.rs", {(CALLS, (EITHER, (DEF, "a.open"), (DEF, "b.open"))): [1]})
    assert set(edges) == {("a.rs", key, CALLS, certain) for key in ("a.open", "b.open")}
