"""Tests how Rust code is read. `tests/support/marks.py` explains the `@calls` marks."""

import pytest

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_crates_modules_and_re_exports(project):
    check_marks(
        project.add("""
        --- Cargo.toml
        [workspace.dependencies]
        store = { path = "shop-core", package = "shop-core" }
        --- shop-core/Cargo.toml
        package.name = "shop-core"
        --- shop-core/src/lib.rs
        pub use crate::tax::rates::*;
        pub use parse::parse as read;
        mod parse;
        pub mod tax;
        #[path = "odd/place.rs"]
        mod moved;
        fn root() { moved::there() } // @calls there
        --- shop-core/src/parse.rs
        pub fn parse() { crate::root() } // @calls root
        #[cfg(test)]
        mod tests {
            use super::*;
            fn it_parses() { parse() } // @calls parse.rs::parse
        }
        --- shop-core/src/odd/place.rs
        pub fn there() { super::root() } // @calls root
        --- shop-core/src/tax/mod.rs
        pub mod rates;
        --- shop-core/src/tax/rates.rs
        pub fn rate() { super::super::root() } // @calls root
        pub fn swap() {}
        --- app/Cargo.toml
        package.name = "app"
        dependencies = { store.workspace = true, serde = "1" }
        --- app/src/main.rs
        use store::tax::{self, rates::rate as first};
        fn main() {
            store::read(); // @calls parse.rs::parse
            store::rate(); // @calls tax::rates::rate
            tax::rates::rate(); // @calls rate
            first(); // @calls rate
            std::mem::swap(); // @not swap
            serde::swap(); // @not swap
            use store::tax::rates::*;
            swap(); // @calls swap
        }
    """)
    )


def test_calls_resolve_through_impls_traits_and_wrappers(project):
    check_marks(
        project.add("""
        --- src/lib.rs
        mod shapes;
        mod more;
        use shapes::*;
        use std::{collections::HashMap, sync::{Arc, Mutex}};
        enum Held { One(Square), Named { inner: Other } }
        fn all<T>(t: T, d: &dyn Shape, by: HashMap<u8, Square>, m: Arc<Mutex<Square>>, v: Vec<Box<Square>>, h: Held)
        where T: Shape + Clone {
            t.area(); // @calls Shape::area @may Square::area @not Other::area
            d.area(); // @calls Shape::area
            Square::new().area(); // @calls Square::area @calls Square::new
            Square::new().name(); // @calls Shape::name
            Square::load()?.area(); // @calls Square::area
            Square::load().unwrap().clone().area(); // @calls Square::area
            Square::load().is_ok(); // @not Square::is_ok
            if let Some(s) = by.get(&1) { s.area(); } // @calls Square::area
            m.lock().unwrap().area(); // @calls Square::area
            v.iter().map(|s| s.area()); // @calls Square::area
            for s in &v { s.other.area(); } // @calls Other::area
            match h {
                Held::One(s) => s.area(), // @calls Square::area
                Held::Named { inner } => inner.area(), // @calls Other::area
            }
            unknown().area(); // @may Square::area @may Other::area
            "text".shout(); // @may str::shout
        }
        --- src/shapes.rs
        pub trait Shape { fn area(&self); fn name(&self) {} }
        pub struct Square { pub other: Other }
        pub struct Other;
        impl Other { pub fn area(&self) {} }
        impl Square {
            pub fn new() -> Self { Self::load().unwrap() } // @calls Square::load
            pub fn load() -> std::io::Result<Square> {}
            pub fn is_ok(&self) {}
            pub fn other(&self) { self.other.area() } // @calls Other::area
        }
        --- src/more.rs
        use crate::shapes::{Shape, Square};
        impl Shape for Square {
            fn area(&self) { self.is_ok() } // @calls Square::is_ok
        }
        struct Holder<T> { held: T }
        impl<S: Shape> Holder<S> { fn f(&self) { self.held.name() } } // @calls Shape::name
        struct Later;
        impl Future for Later { type Output = Square; }
        async fn wait(later: Later) { later.await.is_ok() } // @calls Square::is_ok
        trait Loud { fn shout(&self); }
        impl Loud for str { fn shout(&self) {} }
    """)
    )


def test_uses_are_found_despite_macros_and_shadowing(project):
    check_marks(
        project.add("""
        --- src/macros.rs
        macro_rules! twice { ($x:expr) => { $crate::helper($x) } } // @calls helper
        --- src/lib.rs
        #[macro_use] mod macros;
        struct S;
        impl S { fn get(&self) {} }
        fn helper() {}
        wrapped! { fn inside() {} }
        fn f(s: S) {
            assert_eq!(s.get(), 1, "{}",
                vec![helper()]); // @calls helper
            println!("{}", s.get()); // @calls S::get
            json!({ "a": s.get() }); // @calls S::get
            twice!(inside()); // @calls twice @calls inside
            register(helper); // @calls helper
            let helper = || 1;
            helper(); // @not helper
        }
    """)
    )


def test_a_definition_has_its_signature_summary_and_lines():
    text = "/// Holds goods. Really.\n#[derive(Debug)]\npub struct Cart {\n    n: u8,\n}\n"
    text += "impl Cart {\n    fn n(&self) {}\n}\n"
    assert [(d.qualname, d.start, d.end, d.signature, d.doc) for d in extract("a.rs", text).definitions] == [
        ("Cart", 1, 5, "pub struct Cart", "Holds goods."),
        ("Cart.n", 4, 4, "n: u8", ""),
        ("Cart", 6, 8, "impl Cart", ""),
        ("Cart.n", 7, 7, "fn n(&self)", ""),
    ]


@pytest.mark.parametrize("typed", ["call(1,", "if x {", "let y = vec![1"])
def test_an_unclosed_bracket_keeps_what_is_below(typed):
    text = f"fn above<'a>(x: &'a u8) {{\n    {typed}\n}}\n\nstruct T;\n\nfn below() {{}}\n"
    assert [each.qualname for each in extract("a.rs", text).definitions] == ["above", "T", "below"]


def test_an_item_with_a_test_attribute_is_a_test_in_any_file(project):
    project.add("""
        --- src/lib.rs
        struct Parser;
        impl Parser { fn parse() {} }
        fn test() { Parser::parse() }
        #[cfg(not(test))]
        fn live() { Parser::parse() }
        #[cfg(all(test, unix))]
        // Slow.
        #[allow(unused)]
        mod checks {
            fn helper() { super::Parser::parse() }
            #[test]
            fn it_parses() { helper() }
        }
        #[tokio::test]
        async fn alone() { Parser::parse() }
    """).commit()
    for scope in ("parse", "Parser"):
        callers, tests = project.pack(scope).split("## Uses in tests: 2 resolved")
        assert "3-3 test" in callers and "4-5 live" in callers
        assert "helper" in tests and "alone" in tests
    assert "## Callers: 1 resolved" in project.pack("helper")
    project.replace("src/lib.rs", "helper() }", "helper(); }")
    assert "## Tests to run\nsrc/lib.rs: checks.it_parses" in project.pack("@changes")


def test_an_exported_macro_is_found_at_the_root_of_its_crate(project):
    check_marks(
        project.add("""
        --- store/Cargo.toml
        package.name = "store"
        --- store/src/lib.rs
        mod macros;
        --- store/src/macros.rs
        #[macro_export]
        macro_rules! twice { () => {} }
        --- app/Cargo.toml
        package.name = "app"
        dependencies = { store = { path = "../store" } }
        --- app/src/main.rs
        use store::twice;
        fn main() {
            twice!(); // @calls twice
            store::twice!(); // @calls twice
        }
    """)
    )


def test_a_loop_gets_the_items_of_the_projects_own_iterators(project):
    check_marks(
        project.add("""
        --- src/lib.rs
        struct Row;
        impl Row { fn width(&self) {} }
        #[derive(Clone)]
        struct Rows;
        impl Iterator for Rows { type Item = Row; fn next(&mut self) -> Option<Self::Item> {} }
        trait Counted { fn len(&self) {} }
        impl Counted for Rows {}
        struct Table;
        impl IntoIterator for &Table { type Item = Row; }
        fn run(rows: Rows, table: Table) {
            for row in rows { row.width(); } // @calls Row::width
            for (_, row) in rows.enumerate() { row.width(); } // @calls Row::width
            rows.map(|row| row.width()); // @calls Row::width
            rows.clone().next(); // @calls Rows::next
            rows.len(); // @calls Counted::len
            for row in &table { row.width(); } // @calls Row::width
        }
    """)
    )


def test_a_primitive_has_the_methods_that_traits_add_to_its_own_type(project):
    check_marks(
        project.add("""
        --- src/wide.rs
        pub trait Wide { fn wide(self) -> u64; }
        impl Wide for u8 { fn wide(self) -> u64 {} }
        impl Wide for i32 { fn wide(self) -> u64 {} }
        pub struct Id;
        impl PartialEq<Id> for u8 { fn eq(&self, other: &Id) -> bool {} }
        impl Id { fn pow(&self) {} }
        --- src/lib.rs
        mod wide;
        fn run(bytes: &[u8], n: u8) {
            bytes[0].wide(); // @calls u8::wide @not i32::wide
            (n as i32).wide(); // @calls i32::wide @not u8::wide
            n.eq(&1); // @may u8::eq
            n.pow(2); // @not Id::pow
        }
    """)
    )


def test_twins_under_cfg_are_one_function(project):
    check_marks(
        project.add("""
        --- src/lib.rs
        #[cfg(unix)] mod posix;
        #[cfg(windows)] mod win;
        #[cfg(unix)] use posix::spawn;
        #[cfg(windows)] use win::spawn;
        cfg_if! { if #[cfg(fast)] { mod simd; use simd::sum; } else { mod plain; use plain::sum; } }
        fn run() {
            spawn(); // @calls posix.rs::spawn @calls mod.rs::spawn
            sum(); // @calls simd.rs::sum @calls plain.rs::sum
        }
        --- src/posix.rs
        pub fn spawn() {}
        --- src/win/mod.rs
        pub fn spawn() {}
        --- src/simd.rs
        pub fn sum() {}
        --- src/plain.rs
        pub fn sum() {}
    """)
    )


def test_calls_resolve_through_an_impl_of_an_alias_and_fields_that_hold_a_type_parameter(project):
    check_marks(
        project.add("""
        --- src/lib.rs
        trait Cell { fn draw(&self); }
        struct Grid<C> { cells: Vec<C>, spare: Option<Box<C>> }
        type Bytes = Grid<u8>;
        impl Bytes { fn blank() -> Bytes {} fn wipe(&self) {} }
        impl<T: Cell> Grid<T> {
            fn show(&self) {
                self.cells[0].draw(); // @calls Cell::draw
                if let Some(each) = &self.spare { each.draw(); } // @calls Cell::draw
            }
        }
        fn run(bytes: Bytes) {
            bytes.wipe(); // @calls wipe
            Grid::blank(); // @calls blank
        }
    """)
    )
