"""Tests how C code is read. `tests/support/marks.py` explains the `@calls` marks."""

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def outline(text):
    return [(each.qualname, each.kind) for each in extract("a.c", text).definitions]


def test_static_names_are_private_and_others_are_shared(project):
    check_marks(
        project.add("""
        --- include/list.h
        LIST_API int push(int value);
        static inline int empty(void) { return 0; }
        --- list.c
        #include <list.h>
        static int grow(void);
        int push(int value) { return grow(); }  // @calls list.c::grow @not main.c::grow
        int grow(void) { return 0; }
        static int read(void) { return 0; }
        --- main.c
        #include "list.h"
        static int grow(void) { return 1; }
        void apply(int (*push)(int)) { push(1); }  // @not push
        int main(void) {
            push(1);  // @calls list.c::push @calls list.h::push
            grow();  // @calls main.c::grow @not list.c::grow
            apply(push);  // @calls push
            read(0, 0, 0);  // @not read
            return empty();  // @calls empty
        }
    """)
    )
    assert "include/list.h" in project.pack("main.c")


def test_calls_resolve_through_macros_and_function_pointers(project):
    check_marks(
        project.add(r"""
        --- log.h
        void write_log(const char *text);
        #define LOG(text) \
            do { /* twice */ \
                write_log(text); } while (0)  // @calls write_log
        typedef struct driver_s { int (*start)(void); } driver_t;
        --- main.c
        static int begin(void) { return 0; }
        static driver_t disk = { .start = begin };  // @calls begin
        void run(driver_t *driver) {
            LOG("write_log()");  // @calls LOG @not write_log
            driver->start();  // @calls driver_s.start
        }
    """)
    )


def test_a_name_may_be_a_macro_on_one_platform_and_a_function_or_type_on_another(project):
    check_marks(
        project.add("""
        --- unix.h
        #define handle other
        #define acquire other
        --- win.h
        struct handle { void (*close)(void); };
        struct handle *acquire(void);
        --- main.c
        void run(void) { acquire()->close(); }  // @calls handle.close
    """)
    )


def test_every_branch_of_the_preprocessor_is_read(project):
    check_marks(
        project.add("""
        --- a.c
        int one(void);
        int two(void);
        int run(void) {
        #ifdef FAST
            if (one()) {  // @calls one
        #else
            if (two()) {  // @calls two
        #endif
                return 1;
            }
        }
        #if 0
        int old(void) { two(); }  // @not two
        #elif SMALL
        int small(void) { return run(); }  // @calls run
        #else
        int large(void) { return run(); }  // @calls run
        #endif
    """)
    )
    assert [name for name, _ in outline(project.read("a.c"))] == ["one", "two", "run", "small", "large"]


def test_macros_around_a_name_do_not_hide_it():
    text = """
BEGIN_DECLS
EXPORT const char *first(void) NONNULL(1);
static BOOL WINAPI second(DWORD a) { return 0; }
PUBLIC(int) third(void) { return 0; }
WRAPPED(void fourth(int a)) { }
typedef struct { int size; } box;
TEST_IMPL(opens) { }
"""
    functions = [(name, "function") for name in ("first", "second", "third", "fourth")]
    assert outline(text) == [*functions, ("box", "struct"), ("box.size", "field"), ("opens", "test")]


def test_a_definition_has_its_signature_summary_and_lines():
    (found,) = extract("a.c", "\n/* Adds up. More. */\nAPI int\nsum(int a)\n{\n}\n").definitions
    assert (found.start, found.line, found.end, found.doc) == (2, 4, 6, "Adds up.")
    assert found.signature == "int sum(int a)"


def test_an_unclosed_bracket_keeps_the_definitions_below():
    for typed in ("run(1,", "if (a) {", "int a[] = {1,"):
        assert outline(f"void a() {{\n  {typed}\n}}\n\nvoid b() {{\n}}\n") == [("a", "function"), ("b", "function")]
