"""Tests how a call's arguments choose among overloads. `tests/support/marks.py` explains the `@calls` marks."""

import re

from tests.support.marks import check_marks

LOG = """
    --- Log.java
    class Log {
        Log() {}
        Log(String name) { this(); }  // @calls Log.java:2 @not Log.java:3
        void put(int number) {}
        void put(String text) {}
        void put(Object any) {}
        Log put(Shape shape) { return this; }
        void put(Square square) {}
        Shape put(String format, int first, Object... rest) { return null; }
        int size() { return 0; }
    }
    --- Shapes.java
    interface Shape { int size(); }
    class Square implements Shape {}
    class Circle implements Shape {}
"""


def test_java_chooses_by_number_and_then_by_type(project):
    check_marks(
        project.add(LOG).add("""
        --- App.java
        class App {
            String name() { return ""; }
            void run(Log log, Square square, Circle circle, java.io.File file, short small) {
                new Log("a");  // @calls Log.java:3 @not Log.java:2
                log.put(small);  // @calls Log.java:4 @not Log.java:5 @not Log.java:6 @calls Log.put
                log.put("a" + small);  // @calls Log.java:5 @not Log.java:6 @calls Log.put
                log.put(name());  // @calls Log.java:5 @not Log.java:4
                log.put(file.toString());  // @calls Log.java:5 @not Log.java:6
                log.put(file);  // @calls Log.java:6 @not Log.java:5 @not Log.java:7
                log.put(square);  // @calls Log.java:8 @not Log.java:7
                log.put(circle).size();  // @calls Log.java:7 @calls Log.size @not Shape.size
                log.put("a", 1).size();  // @calls Log.java:9 @calls Shape.size @not Log.size
                log.put("a", 1, 2, 3);  // @calls Log.java:9 @not Log.java:5
                log.put(library());  // @may Log.java:4 @may Log.java:6 @not Log.java:9 @calls Log.put
                log.put(null);  // @not Log.java:4 @may Log.java:5
                each(log::put);  // @may Log.java:4 @calls Log.put
                log.size(1);  // @may Log.size
            }
        }
    """)
    )


def test_inherited_overloads_compete_and_only_their_own_overrides_are_reached(project):
    check_marks(
        project.add("""
        --- Base.java
        class Base<T> {
            void set(T value) {}
            void set(T value, int times) {}
            void set() {}
            private void set(int hidden) {}
        }
        --- Text.java
        class Text extends Base<String> {
            void set(String value) {}
            void set(String value, int times) {}
        }
        --- App.java
        class App {
            void run(Text text, Base<String> base) {
                text.set();  // @calls Base.java:4 @not Text.set
                text.set(library());  // @calls Text.java:2 @not Base.java:2
                base.set("a");  // @calls Base.java:2 @may Text.java:2 @not Text.java:3
            }
        }
    """)
    )


def test_a_call_is_linked_again_when_a_better_overload_appears(project):
    project.add(LOG).write("App.java", "class App { void run(Log log, Circle circle) { log.put(circle); } }")
    assert project.callers("Log.java:7") == {("App.run", "resolved")}
    project.replace("Log.java", "Square square", "Circle circle")
    assert project.callers("Log.java:7") == set()
    assert project.callers("Log.java:8") == {("App.run", "resolved")}


def test_a_pack_shows_the_overload_that_is_called(project):
    project.add(LOG).write("App.java", "class App { void run(Log log, Square square) { log.put(square); } }")
    pack = project.pack("App.run")
    assert "Log.java:8" in pack
    assert "Log.java:4" not in pack


def test_the_scope_for_the_remaining_uses_covers_the_same_overloads(project):
    project.add(LOG)
    for at in range(40):
        project.write(f"A{at}.java", f'class A{at} {{ void run(Log log) {{ log.put("a"); }} }}')
    for scope in ("Log.put", "Log.java:5"):
        advice = re.search(r"ask for (@uses:[^\s)]+)", project.pack(scope, cap=400))[1]
        assert "40 resolved" in project.pack(advice)


def test_cpp_joins_each_body_to_its_declaration(project):
    check_marks(
        project.add("""
        --- pen.h
        struct Point {};
        struct Pen {
          Pen(void);
          Pen(int width, int colour = 0);
          void draw(const Point& at, bool filled = false);
          void draw(const char* text);
          void draw(int x, int y, ...);
        };
        inline void Pen::draw(const char *label) {}
        template <class T, If<T> = 0> void show(T each) {}
        template <class T, Unless<T> = 0> void show(T each) {}
        --- pen.cc
        void Pen::draw(Point const &, bool filled) {}
        void Pen::draw(int x, int y, ...) {}
        --- main.cc
        template <class... All> void run(Point point, int width, All... all) {
          Pen plain;  // @calls pen.h:3 @not pen.h:4
          Pen pen(width);  // @calls pen.h:4 @not pen.h:3
          new Pen(1, 2);  // @calls pen.h:4 @not pen.h:3
          pen.draw(point);  // @calls pen.cc:1 @calls pen.h:5 @not pen.h:9 @calls Pen::draw
          pen.draw("a");  // @calls pen.h:9 @not pen.cc:1 @calls Pen::draw
          pen.draw(1, 2, 3);  // @calls pen.cc:2 @not pen.cc:1
          pen.draw(all...);  // @may pen.cc:2 @may pen.h:9
          show(1);  // @may pen.h:10 @may pen.h:11 @calls show
        }
    """)
    )


def test_cpp_leaves_out_the_overloads_of_headers_that_are_not_included(project):
    check_marks(
        project.add("""
        --- narrow.h
        void say(Narrow text);
        --- wide.h
        void say(Wide text);
        --- all.h
        #include "narrow.h"
        inline void greet() { say(library()); }  // @may narrow.h:1 @may wide.h:1
        --- main.cc
        #include "all.h"
        void run() { say(library()); }  // @calls narrow.h:1 @not wide.h:1 @calls say
    """)
    )
    project.replace("all.h", "narrow.h", "wide.h")
    assert ("run", "resolved") in project.callers("wide.h:1")


def test_csharp_counts_defaults_params_and_an_extensions_receiver(project):
    check_marks(
        project.add("""
        --- Log.cs
        class Log {
            public void Put(string text, bool flush = false) {}
            public void Put(int number) {}
            public void Put(int a, int b, params int[] rest) {}
        }
        static class More {
            public static void Mark(this Log log) {}
            public static void Mark(this Log log, int times) {}
            public static void Send(
        #if FAST
                Span<char> text,
        #else
                string text,
        #endif
                int times) {}
        }
        --- App.cs
        class App {
            void Run(Log log, int count) {
                log.Put("a");  // @calls Log.cs:2 @not Log.cs:3
                log.Put(count);  // @calls Log.cs:3 @not Log.cs:2
                log.Put(1, 2);  // @calls Log.cs:4 @not Log.cs:2
                log.Put(flush: true, text: "a");  // @may Log.cs:2 @not Log.cs:3
                log.Mark(2);  // @calls Log.cs:8 @not Log.cs:7
                More.Send("a", 2);  // @calls Send
                More.Mark(log);  // @calls Log.cs:7 @not Log.cs:8
            }
        }
    """)
    )


def test_kotlin_counts_defaults_varargs_and_a_trailing_lambda(project):
    check_marks(
        project.add("""
        --- Log.kt
        open class Log {
            fun put(text: String, flush: Boolean = false) {}
            fun put(number: Long) {}
            fun put(a: Int, b: Int, vararg rest: Int) {}
            fun each() {}
            fun each(action: () -> Unit) {}
            open fun close(force: Boolean = false) {}
        }
        class Quiet : Log() {
            override fun close(force: Boolean) {}
        }
        --- App.kt
        fun run(log: Quiet) {
            log.put("a")  // @calls Log.kt:2 @not Log.kt:3
            log.put(1)  // @calls Log.kt:3 @not Log.kt:2
            log.put(1, 2, 3, 4)  // @calls Log.kt:4
            log.each { }  // @calls Log.kt:6 @not Log.kt:5
            log.close()  // @calls Quiet.close
        }
    """)
    )


def test_a_call_of_a_sibling_overload_is_not_called_recursive(project):
    pack = project.add("""
        --- Log.java
        class Log {
            void put(int number) { put(number, 10); }
            void put(int number, int base) {}
        }
    """).pack("Log.put")
    assert "Log.java:2 Log.put (in the source above)" in pack.replace(":2-2", ":2")
