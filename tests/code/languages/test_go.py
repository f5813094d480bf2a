"""Tests how Go code is read. `tests/support/marks.py` explains the `@calls` marks."""

import pytest

from ctxls.code.graph.inheritance import find_implementers, find_overrides
from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_packages_and_modules(project):
    check_marks(
        project.add("""
        --- go.mod
        module example.com/shop/v2
        replace example.com/old => ./forks/old
        --- shop.go
        package shop
        func Open() {}
        --- tax/rates.go
        package tax
        func Add() { round() } // @calls round
        --- tax/round.go
        package tax
        func round() {}
        --- tax/rates_test.go
        package tax_test
        import . "example.com/shop/v2/tax"
        func TestAdd() { Add() } // @calls tax.Add
        --- odd-folder/a.go
        package billing
        func Add() {}
        --- forks/old/old.go
        package old
        func Join() {}
        --- tools/go.mod
        module example.com/tools
        --- tools/main.go
        package main
        import (
            "strings"
            "example.com/old"
            "example.com/shop/v2"
            "example.com/shop/v2/odd-folder"
            t "example.com/shop/v2/tax"
        )
        func main() {
            shop.Open() // @calls Open
            t.Add() // @calls tax.Add @not a.go::Add
            billing.Add() // @calls a.go::Add @not tax.Add
            old.Join() // @calls Join
            strings.Join() // @not Join
        }
    """)
    )


def test_calls_resolve_through_receivers_embedding_and_interfaces(project):
    check_marks(
        project.add("""
        --- go.mod
        module shapes
        --- types.go
        package shapes
        type Shape interface { Area() int }
        type Solid interface { Shape }
        type Base struct{}
        type Square struct {
            *Base
            next *Square
        }
        type Squares []Square
        type Other int
        type Same = Square
        const (
            First Other = iota
            Second
        )
        --- methods.go
        package shapes
        import "net/http"
        func (b *Base) Name() {}
        func (o Other) Area() int
        func (s *Square) Area() int {
            s.Name() // @calls Base.Name
            s.Base.Name() // @calls Base.Name
            return s.next.Area() // @calls Square.Area @not Other.Area
        }
        func find() (*Square, error)
        func use[T Shape](all Squares, by map[string]*Square, c chan Same, solid Solid, t T, x any, r *http.Request) {
            found, _ := find()
            found.Area() // @calls Square.Area
            made := &Square{} // @calls Square
            made.Area() // @calls Square.Area
            new(Square).Area() // @calls Square.Area
            for _, each := range all { each.Area() } // @calls Square.Area
            for each := range c { each.Area() } // @calls Square.Area
            if each, ok := by[""]; ok { each.Area() } // @calls Square.Area
            Second.Area() // @calls Other.Area
            solid.Area() // @calls Shape.Area @may Square.Area @may Other.Area
            t.Area() // @calls Shape.Area
            switch v := x.(type) {
            case Other:
                v.Area() // @calls Other.Area @not Square.Area
            }
            http.Get().Area() // @may Square.Area
            r.Area() // @not Square.Area
        }
    """)
    )


def test_uses_are_found_despite_shadowing(project):
    check_marks(
        project.add("""
        --- a.go
        package a
        func helper() {}
        func generic[T any](T) {}
        func byParameter(helper func()) { helper() } // @not helper
        func byBlock() {
            if helper := other(); true { helper() } // @not helper
            go helper() // @calls helper
            register(helper) // @calls helper
            generic[int](1) // @calls generic
            _ = Options{helper: 1} // @not helper
        }
    """)
    )


def test_a_definition_has_its_signature_summary_and_lines():
    text = (
        "package a\n\n// Cart holds goods. Really.\ntype Cart struct {\n\tn int\n}\n\nfunc (c *Cart) Total() int {\n}\n"
    )
    assert [(d.qualname, d.start, d.end, d.signature, d.doc) for d in extract("a.go", text).definitions] == [
        ("Cart", 3, 6, "type Cart struct", "Cart holds goods."),
        ("Cart.n", 5, 5, "n int", ""),
        ("Cart.Total", 8, 9, "func (c *Cart) Total() int", ""),
    ]


@pytest.mark.parametrize("typed", ["call(1,", "if x {", "y := []int{"])
def test_an_unclosed_bracket_keeps_what_is_below(typed):
    text = f"package a\n\nfunc above() {{\n\t{typed}\n}}\n\ntype T struct{{}}\n\nfunc (T) below() {{}}\n"
    assert [each.qualname for each in extract("a.go", text).definitions] == ["above", "T", "T.below"]


QUEUES = """
    --- go.mod
    module jobs
    --- queue.go
    package jobs
    import ("io"; "net")
    type Job struct{}
    type Task = Job
    type Pusher interface { Push(first, second *Job, done func(err error)) error }
    type Queue interface { Pusher; io.Closer; Size() int }
    type Remote interface { net.Conn; Size() int }
    type Source[T any] interface { Next() (T, bool) }
    type sealed interface { seal() }
    type Anything interface{}
    type Local struct{}
    func (Local) seal() {}
    func (Local) Push(a *Task, b *Task, f func(error)) (err error) {}
    func drain(q Queue) { q.Size() } // @may Ring.Size @not Wide.Size
    --- ring/ring.go
    package ring
    import ("io"; "net"; "jobs")
    type Ring struct{}
    type Logged struct{ *Ring }
    type Traced struct{ Logged }
    type Piped struct{ jobs.Local; io.ReadCloser }
    type Dialled struct{ jobs.Local; net.Conn }
    type Wide struct{ Ring }
    func (r *Ring) Push(a, b *jobs.Job, _ func(error)) error {}
    --- ring/more.go
    package ring
    func (r *Ring) Size() int {}
    func (r *Ring) Close() error {}
    func (r *Ring) Next() (string, bool) {}
    func (r *Ring) seal() {}
    func (Piped) Size() int {}
    func (Dialled) Size() int {}
    func (Wide) Size() int64 {}
"""


def ask(project, query, qualname):
    def answer(snapshot):
        named = snapshot.graph.symbols_named(qualname.rpartition(".")[2])
        return query(snapshot.graph, next(each for each in named if each.definition.qualname == qualname))

    return project.workspace.code.answer(answer, "")


@pytest.mark.parametrize(
    ("interface", "expected"),
    [
        ("Queue", "Ring Logged Traced Piped Dialled?"),
        ("Pusher", "Local Ring Logged Traced Piped Dialled Wide"),
        ("Remote", "Ring? Logged? Traced? Piped? Dialled?"),
        ("Source", "Ring Logged Traced Wide"),
        ("sealed", "Local Piped Dialled"),
        ("Anything", ""),
        ("Ring", ""),
    ],
)
def test_an_interface_is_implemented_by_the_types_that_have_its_methods(project, interface, expected):
    found = ask(project.add(QUEUES), find_implementers, interface)
    assert {each.symbol.definition.name + ("" if each.certain else "?") for each in found} == set(expected.split())


def test_a_method_of_an_interface_leads_to_those_that_implement_it(project):
    found = ask(project.add(QUEUES), find_overrides, "Queue.Size")
    assert {each.definition.qualname for each in found} == {"Ring.Size", "Piped.Size", "Dialled.Size"}
    assert "Piped.Size" in project.pack("Queue.Size")
    check_marks(project)


def test_a_function_with_a_body_for_each_build_is_one_function(project):
    check_marks(
        project.add("""
        --- go.mod
        module term
        --- size_darwin_arm64.go
        package term
        func width() int {}
        --- size_other.go
        //go:build !darwin

        package term
        func width() int {}
        --- draw.go
        package term
        func draw() { width() } // @calls size_other.go::width @calls size_darwin_arm64.go::width
        --- gen/one.go
        //go:build ignore

        package main
        func emit() {}
        --- gen/two.go
        //go:build ignore

        package main
        func emit() {}
        --- gen/use.go
        package main
        func main() { emit() } // @may one.go::emit
    """)
    )
