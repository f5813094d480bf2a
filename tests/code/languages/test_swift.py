"""Tests how Swift code is read. `tests/support/marks.py` explains the `@calls` marks."""

import pytest

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_across_modules(project):
    check_marks(
        project.add("""
        --- Package.swift
        let package = Package(name: "Shop", targets: [
            .target(name: "Tax"),
            .target(name: "Other"),
            .target(name: "Shop", dependencies: [.target(name: "Tax")], path: "Source"),
        ])
        --- Sources/Tax/Rates.swift
        public func rate() { round() } // @calls round
        private func hidden() {}
        --- Sources/Tax/Deep/Round.swift
        func round() { hidden() } // @not Rates.swift::hidden @calls Round.swift::hidden
        fileprivate func hidden() {}
        --- Sources/Other/Other.swift
        public func rate() {}
        --- Source/Core/Cart.swift
        import Tax
        func total() {
            rate() // @calls Rates.swift::rate @not Other.swift::rate
            Tax.rate() // @calls Tax.rate
            pay() // @calls pay
        }
        --- Source/Features/Pay.swift
        func pay() {}
        --- App/Main.swift
        func start() { pay() } // @calls pay
    """)
    )


def test_calls_resolve_through_receivers_protocols_and_extensions(project):
    check_marks(
        project.add("""
        --- Sources/Shapes/Shapes.swift
        protocol Shape { func area() }
        extension Shape { func name() { area() } } // @calls Shape.area
        class Base {
            init() {}
            var size: Other
            func draw() {}
        }
        class Square: Base {
            func size(of: Int) {}
            override func draw() { super.draw() } // @calls Base.draw @not Square.draw
            static func make() -> Self { .init() } // @calls Base.init
        }
        struct Other { func area() {} }
        enum Held { case one(Square), none }
        --- Sources/App/More.swift
        import Shapes
        extension Square: Shape {
            func area() { draw() } // @calls Square.draw
        }
        extension String { func shout() {} }
        func walk(_ visit: (Square) -> Void) {}
        func use<T: Shape>(t: T, maybe: Square?, all: [Square], held: Held, any: Any) {
            t.area() // @calls Shape.area @may Square.area @not Other.area
            maybe?.area() // @calls Square.area
            maybe!.name() // @calls Shape.name
            guard let sure = maybe else { return }
            sure.size.area() // @calls Other.area @not Square.size
            let sum = 1 + sure.area() // @calls Square.area
            try Square.make().area() // @calls Square.area
            Square().area() // @calls Square.area @calls Base.init
            all.forEach { $0.area() } // @calls Square.area
            all.first?.area() // @calls Square.area
            walk { one in one.area() } // @calls Square.area
            for one in all { one.area() } // @calls Square.area
            if case let .one(inner) = held { inner.area() } // @calls Square.area
            switch any {
            case let other as Other: other.area() // @calls Other.area
            default: any.area() // @may Square.area @may Other.area
            }
            "text".shout() // @may String.shout
        }
    """)
    )


def test_the_first_label_finds_an_overload_further_out(project):
    check_marks(
        project.add("""
        --- a.swift
        class Base { func load(path: String) {} }
        class Child: Base {
            func find(base: Int) -> Base {}
            func find(child: Int) -> Child {}
            func load(retries: Int = 1, url: String) {}
            func f() {
                load(path: "") // @calls Base.load @not a.swift:5
                self.load(url: "") // @calls a.swift:5 @not Base.load
                find(child: 1).f() // @calls Child.f
            }
        }
    """)
    )


def test_uses_are_found_despite_shadowing_and_property_wrappers(project):
    check_marks(
        project.add("""
        --- a.swift
        func helper() {}
        @propertyWrapper struct Clamped {}
        func byParameter(helper: () -> Void) { helper() } // @not a.swift:1
        func asValue() { run(helper) } // @calls a.swift:1
        func asLabel() { run(helper: 1) } // @not a.swift:1
        struct Own {
            @Clamped var n = 1 // @calls Clamped
            func helper() {}
            func f() { helper() } // @calls Own.helper @not a.swift:1
        }
    """)
    )


def test_a_definition_has_its_signature_summary_and_lines():
    text = "/// Holds goods. Really.\n@MainActor\npublic class Cart {\n  var n: Int { 1 }\n}\n"
    text += "extension Cart {\n  init() {}\n}\n"
    assert [(d.qualname, d.start, d.end, d.signature, d.doc) for d in extract("a.swift", text).definitions] == [
        ("Cart", 1, 5, "public class Cart", "Holds goods."),
        ("Cart.n", 4, 4, "var n: Int", ""),
        ("Cart", 6, 8, "extension Cart", ""),
        ("Cart.init", 7, 7, "init()", ""),
    ]


@pytest.mark.parametrize("typed", ["call(1,", "if x {", "let y = [1"])
def test_an_unclosed_bracket_keeps_what_is_below(typed):
    text = f"func above() {{\n    {typed}\n}}\n\nstruct T {{}}\n\nfunc below() {{}}\n"
    assert [each.qualname for each in extract("a.swift", text).definitions] == ["above", "T", "below"]
