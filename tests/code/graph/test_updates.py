"""Any sequence of edits, renames and deletions leaves the index equal to a rebuilt one."""

import gc
import itertools
import weakref
from contextlib import closing

from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.code.files.editor_state import EditorActivity, EditorState
from ctxls.code.service.working_set import working_set
from tests.support.project import Project
from tests.support.quick import examples

# By suffix: the paths that a file may have, and pieces that it is made of. They refer to each other in every way.
KINDS = {
    "py": (
        ["a", "b", "pkg/__init__", "pkg/a", "pkg/sub/b", "src/b", "b/__init__"],
        [
            "from a import *",
            "from b import Thing, make",
            "from . import a",
            "from .a import Thing as Base",
            "from pkg import Base, a",
            "import pkg.sub.b as a",
            "__all__ = ['make']",
            "class Thing:\n    def run(self): return self",
            "class Thing(Base):\n    def go(self): self.run().go()",
            "class Base(Thing):\n    def run(self): super().run()",
            "def make() -> Thing: ...",
            "def make(): return Base()",
            "make = a.make",
            "make().run()\na.make().go()",
            "def broken(:\n    make(",
        ],
    ),
    "ts": (
        ["a", "b", "lib/index", "lib/a", "a/index"],
        [
            "export * from './a'",
            "export { make } from '@/a'",
            "import { Thing, make } from './lib'",
            "import { Thing as Base } from '../b'",
            "export class Thing extends Base { run(): this { return this } }",
            "export class Thing { go() { this.run() } }",
            "export function make(): Thing { return new Thing() }",
            "make().run().go()",
        ],
    ),
    "json": (
        ["tsconfig", "lib/tsconfig"],
        ['{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}', '{"compilerOptions": {"paths": {"@/*": ["./*"]}}}'],
    ),
    "md": (["a", "lib/notes"], ["# Thing", "## make"]),
    "go": (
        ["a", "b", "lib/a", "lib/b"],
        [
            "package p\ntype Thing struct { Base }",
            "package p\ntype Base struct{}\nfunc (b Base) Run() Thing { return Make() }",
            "func (t *Thing) Run() Base { return t.Base }",
            "func Make() Thing { return Thing{} }",
            "package p\nfunc use() { Make().Run().Run() }",
        ],
    ),
    "java": (
        ["p/Thing", "p/Base", "q/Thing", "q/Use"],
        [
            "package p; public class Thing extends Base { static Thing make() { return new Thing(); } }",
            "package p; public class Base { Base run() { return Thing.make(); } }",
            "package q; class Thing { void run() {} }",
            "package q; import p.*; class Use { void go(Thing t) { t.run(); Thing.make().run().run(); } }",
        ],
    ),
    "rs": (
        ["src/lib", "src/a", "src/b", "src/a/mod"],
        [
            "pub mod a; pub mod b;",
            "pub use crate::a::*;",
            "use crate::b::Thing;",
            "pub struct Thing;",
            "impl Thing { pub fn run(&self) -> Thing { make() } }",
            "pub fn make() -> Thing { Thing }",
            "fn go() { crate::make().run().run(); }",
        ],
    ),
    "cpp": (
        ["a", "b", "lib/a"],
        [
            "namespace n { struct Thing : Base { void run(); }; }",
            "namespace n { struct Base { void run(); void go(); }; }",
            "using namespace n;",
            "void Thing::run() { go(); }",
            "static void go() {}",
            "void use(n::Thing t) { t.run(); t.go(); go(); }",
        ],
    ),
    "rb": (
        ["a", "b", "lib/a"],
        [
            "class Thing < Base\n  include Extra\nend",
            "class Thing\n  def run; go; end\nend",
            "class Base\n  def go; end\nend",
            "module Extra\n  def go; end\nend",
            "Thing.new.run\nThing.new.go",
        ],
    ),
}
TERMS = "SELECT DISTINCT term, col, path FROM postings JOIN files ON postings.doc = id ORDER BY 1, 2, 3"


def step(suffix):
    names, pieces = KINDS[suffix]
    path = st.sampled_from([f"{name}.{suffix}" for name in names])
    text = st.lists(st.sampled_from(pieces), min_size=1, max_size=1 if suffix == "json" else 5).map("\n".join)
    writing = st.tuples(st.just("write"), path, text)
    return st.one_of(writing, writing.map(tuple), st.tuples(st.sampled_from(["rename", "delete"]), path, path))


def contents(workspace):
    def read(snapshot):
        index = snapshot.graph.index
        files = {each.path: each._replace(stamp="") for each in index.files()}
        edges = {path: index.outgoing(path) for path in files}
        targets = {edge[:2] for found in edges.values() for edge in found}
        return {
            "files": files,
            "definitions": {path: index.definitions(path) for path in files},
            "names": {name: index.definitions_named(name) for name in index.names()},
            "outgoing": edges,
            "incoming": {target: sorted(index.incoming(target)) for target in targets},
            "terms": index.execute(TERMS).fetchall(),
            "rows": index.execute("SELECT count(*) FROM incoming").fetchone(),
        }

    return workspace.code.answer(read, wait=False)


def test_an_updated_index_equals_a_rebuilt_one(tmp_path):
    numbers = itertools.count()
    families = st.sampled_from([["py"], ["ts", "ts", "json", "md"], *([suffix] for suffix in list(KINDS)[4:])])
    histories = families.flatmap(lambda kinds: st.lists(st.sampled_from(kinds).flatmap(step), min_size=8, max_size=25))

    @settings(max_examples=examples(30 * (len(KINDS) - 2)))
    @given(histories, st.booleans())
    def check(history, by_events):
        with closing(Project(tmp_path / str(next(numbers)))) as project:
            freshness = project.workspace.code.freshness
            freshness.update()
            for action, path, other in history:
                file = project.root / path
                if action == "write":
                    project.write(path, other + "\n")
                elif file.exists():
                    data = file.read_bytes()
                    file.unlink()
                    if action == "rename":
                        project.write(other, data)
                if by_events:
                    freshness.indexer.refresh({path, other} if action == "rename" else {path})
                else:
                    freshness.update()
            updated = contents(project.workspace)
            freshness.update(rebuild=True)
            assert updated == contents(project.workspace)

    check()


def test_a_panel_answers_when_every_open_file_has_changed_unseen(project):
    paths = tuple(f"m{number}.py" for number in range(12))
    for path in paths:
        project.write(path, "def old(): pass\n")
    project.pack("m0.py")
    project.workspace.windows.publish(EditorState(EditorActivity(open=paths)))
    code, counter = project.workspace.code, project.workspace.vocabulary.counter()
    before = working_set(code, counter)
    for path in paths:
        project.write(path, "def new(): return 1 + 2 + 3\n")
    assert all(new.tokens > old.tokens for old, new in zip(before, working_set(code, counter), strict=True))
    assert len(before) == len(paths)


def test_a_past_generation_is_freed_without_the_collector(shop, request):
    """A server collects seldom, so it would otherwise grow with every edit."""
    shop.pack("Cart.total")
    gc.disable()
    request.addfinalizer(gc.enable)
    past = shop.workspace.code.answer(lambda snapshot: weakref.ref(snapshot.graph.index))
    history = weakref.ref(shop.workspace.code.history(shop.workspace.settings()))
    shop.replace("shop/cart.py", "def total(", "def grand_total(")
    assert "grand_total" in shop.commit("Rename").pack("Cart.grand_total")
    assert (past(), history()) == (None, None)
