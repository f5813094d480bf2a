"""A call on a receiver of a library's type is a possible call only of the methods that it could run."""

import pytest

from ctxls.code.service.callers import find_uses
from tests.support.marks import check_marks

PROJECTS = {
    "go": """
        --- go.mod
        module logs
        --- log.go
        package logs
        import ("bytes"; "io"; "os"; "sync"; "time"; "example.org/lib")
        type Log struct{}
        func (Log) Lock() {}
        func (Log) Close() error {}
        func (Log) Add() {}
        type Names []string
        type Guarded struct{ sync.Mutex; io.Closer }
        type Filed struct{ *os.File }
        type Wrapped struct{ lib.Thing }
        type Mixed struct{ Names; Log }
        func run(g Guarded, f Filed, w Wrapped, m Mixed, l sync.Locker, group sync.WaitGroup) {
            g.Lock() // @not Log.Lock
            g.Close() // @may Log.Close
            f.Close() // @not Log.Close
            w.Close() // @may Log.Close
            m.Close() // @calls Log.Close
            l.Lock() // @may Log.Lock
            group.Add(1) // @not Log.Add
            time.Now().Add(1) // @not Log.Add
            f.Close(); w.Close() // @may Log.Close
        }
    """,
    "rust": """
        --- src/lib.rs
        struct Port;
        impl Port { fn parse() {} fn count(&self) {} }
        trait Show { fn show(&self) {} }
        impl<T: std::fmt::Debug> Show for T {}
        #[derive(Debug, clap::Parser)]
        struct Options;
        #[derive(Deref)]
        struct Handle(Port);
        struct Walk;
        impl Iterator for Walk {}
        fn run(options: Options, handle: Handle, walk: Walk) {
            Options::parse(); // @not Port::parse
            options.show(); // @may Show::show
            handle.count(); // @may Port::count
            walk.count(); // @not Port::count
        }
    """,
    "python": """
        --- app.py
        import threading
        from typing import TextIO
        class Engine:
            def start(self): ...
            def write(self): ...
        class Mixin:
            def step(self): ...
        class Worker(threading.Thread):
            def run(self):
                self.start()  # @not Engine.start
                self.step()  # @may Mixin.step
        class Stepper(Mixin, Worker): ...
        class Timer(threading.Thread):
            def start(self): ...
        class Front(threading.Thread):
            def __getattr__(self, name): ...
        def run(thread: threading.Thread, out: TextIO, front: Front):
            thread.start()  # @not Engine.start @may Timer.start
            out.write()  # @may Engine.write
            front.write()  # @may Engine.write
    """,
    "java": """
        --- App.java
        import java.io.File;
        import java.io.*;
        class Person { String getName() {} public String toString() {} void close() {} }
        class Base { public void close() {} }
        class Pipe extends Base implements Closeable {}
        class App {
            File file;
            <T> void run(Closeable stream, Object any, T some) {
                file.getName(); // @not Person.getName
                stream.close(); // @not Person.close @may Base.close
                some.toString(); // @may Person.toString
            }
        }
    """,
    "kotlin": """
        --- App.kt
        import java.io.File
        class Cache { fun delete() {} }
        class App {
            fun File.wipe() {}
            fun run(file: File) {
                file.delete() // @not Cache.delete
                file.wipe() // @calls wipe
            }
        }
    """,
    "csharp": """
        --- App.cs
        using System.IO;
        class Cache { public void Delete() {} }
        static class Files { public static void Wipe(this FileInfo file) {} }
        class App {
            void Run(FileInfo file, dynamic any) {
                file.Delete(); // @not Cache.Delete
                any.Delete(); // @may Cache.Delete
                file.Wipe(); // @calls Wipe
            }
        }
    """,
    "swift": """
        --- App.swift
        class Player { func resume() {} }
        func run(task: URLSessionTask, any: AnyObject) {
            task.resume() // @not Player.resume
            any.resume() // @may Player.resume
        }
    """,
    "php": """
        --- app.php
        <?php
        class Money { function format() {} }
        function run(DateTime $date, MockObject $mock) {
            $date->format(); // @not Money.format
            $mock->format(); // @may Money.format
        }
    """,
    "typescript": """
        --- app.ts
        class Rule { test() {} }
        function run(pattern: RegExp, like: Tester) {
            pattern.test() // @not Rule.test
            like.test() // @may Rule.test
        }
    """,
}


@pytest.mark.parametrize("language", PROJECTS)
def test_a_call_on_a_library_type_is_listed_only_where_it_could_go(project, language):
    check_marks(project.add(PROJECTS[language]))


def test_a_call_that_is_ruled_out_is_counted_but_shown_only_among_all_occurrences(project):
    project.add(PROJECTS["rust"])
    line = project.line("src/lib.rs", "Options::parse")
    for every_use, shown in ((False, []), (True, [line])):
        uses, _ = find_uses(project.workspace.code, "Port::parse", every_use=every_use)
        assert uses.others.total == 1
        assert [call.line for call, _ in uses.shown_others] == shown
    assert "Options::parse" not in project.pack("Port::parse")
