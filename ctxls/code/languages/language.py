"""Defines `Language`, the record in which a language's folder tells the rest of ctxls how that language works."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import commonprefix
from typing import Any, Protocol

from ctxls.code.languages.expressions import OUTSIDE, Expr
from ctxls.code.languages.facts import Definition
from ctxls.code.languages.overloads import OverloadRules


class FileTree(Protocol):
    def exists(self, path: str) -> bool: ...

    def has_folder(self, path: str) -> bool: ...

    def files_ending_with(self, tail: str) -> list[str]:
        """Return the files whose last path components are `tail`, sorted."""


class ProjectLayout(FileTree, Protocol):
    """The workspace's files, as `Language.find_module` sees them. The linker records each lookup as a dependency."""

    def manifest(self, path: str) -> Any:
        """Return what `Language.manifests` made of that file, or None."""


@dataclass(frozen=True)
class Language:
    """All that is particular to one language. Outside its folder, code asks this record and names no language.

    A field whose name ends in `_pattern` is a regular expression. It is compiled only when it is used.
    """

    name: str  # as a Markdown code fence takes it
    suffixes: tuple[str, ...]
    reader: str  # `module:Class`. It is imported on first use, because most processes never parse.
    family: str = ""  # languages that call each other have the same

    # Modules. `find_module` takes the importing file and a specifier. It returns a file's path, or else a SPACE,
    # OUTSIDE or UNKNOWN expression.
    find_module: Callable[[ProjectLayout, str, str], str | Expr] = lambda layout, importer, specifier: OUTSIDE
    find_submodule: Callable[[ProjectLayout, str, str], str | None] | None = None
    # By a glob of the file's name, a function that returns what to keep of it: plain data that `marshal` can store.
    manifests: Mapping[str, Callable[[str], object]] = field(default_factory=dict)
    export_prefix: str = ""  # starts the keys that importers see
    whole_export: str = ""  # the key of a value that is exported as the module itself
    wildcard_skips: Callable[[str], bool] = lambda name: False  # unless the module lists its names under PUBLIC
    folder_module: str = ""  # the name, less its suffix, of a file that stands for its folder
    dotted_imports: bool = False  # any file can import a module by the same dotted name, so a user may write it too

    # Names
    builtins: frozenset[str] = frozenset()
    private_prefixes: tuple[str, ...] = ("_",)  # by rule or by convention
    special_prefixes: tuple[str, ...] = ()  # start the methods that the language calls by itself
    implicit_self: bool = False  # a bare name may be a method
    open_namespaces: bool = False  # a qualified name may pass through namespaces that no file declares
    loose_bodies: bool = False  # a body may stand outside the namespace of its declaration

    # Types and their members
    constructors: tuple[str, ...] = ("<init>",)
    calls_constructors_by_name: bool = False  # as well as by the name of their class
    call_operator: str = "()"  # the method that runs when an object is called
    index_operators: tuple[str, ...] = ()  # the methods that run when it is indexed
    next_methods: tuple[str, ...] = ()  # those that give a loop its next element
    iterator_methods: tuple[str, ...] = ()  # those that give a loop the collection to go through
    extensions: bool = False  # members can be added to a type from outside it
    structural: bool = False  # a type may implement an interface without naming it
    overloads: OverloadRules | None = None  # set if a call's arguments choose among the functions of one name
    # Matches the whole name of a library's type if only the classes that inherit from it can stand in for it.
    nominal_type_pattern: str = ""
    forwarding_methods: tuple[str, ...] = ()  # those that answer for the members that an object lacks
    prepends: bool = False  # a module's members may go before a class's own
    function_members: bool = False  # a function can be given members
    iterates_keys: bool = False  # a loop over a map gets its keys, and not pairs
    # Returns what the member of that name is in a MANY, MAP or TUPLE, or None if there is no such member.
    collection_member: Callable[[Expr, str], Expr | None] = lambda shape, name: None

    # Tests and other kinds of file
    inline_tests: bool = False  # a source file may hold its own tests, which the reader lists under TESTS
    test_name_pattern: str = "test"  # matches the start of a test function's name
    test_annotation_pattern: str = ""  # matches the start of a line that marks a function as a test
    fixture_annotation_pattern: str = ""  # likewise, for a function that prepares tests and is not one
    fixture_file: str = ""  # the name of a file whose definitions every test in its folder is given
    test_path_pattern: str = ""  # beyond the paths that mean a test in any language
    generated_path_pattern: str = ""
    package_root_pattern: str = ""  # matches a folder below which folders are only the parts of a package's name

    # How people and stack traces write names and places
    strip_decoration: Callable[[str], str] = lambda name: name  # turns the language's own notation into `Type.member`
    display_signature: Callable[[Definition], str] = lambda definition: definition.signature
    receiver_prefixes: tuple[str, ...] = ()  # start a signature that names its type apart from the method's name
    root_names: tuple[str, ...] = ()  # words that stand for the project itself in a qualified name
    macro_suffix: str = ""  # follows a macro's name where it is used
    library_path_pattern: str = ""  # matches a folder that holds installed packages
    traceback_heading: str = ""  # starts a stack trace, in a line that says nothing of the error
    innermost_last_pattern: str = ""  # occurs in a stack trace that lists its innermost frame last

    def is_private(self, name: str) -> bool:
        return name.startswith(self.private_prefixes)

    def is_special(self, name: str) -> bool:
        """Say whether the language calls a method of this name by itself, so that its callers seldom name it."""
        return name.startswith(self.special_prefixes)

    def is_test_function(self, name: str, head: str) -> bool:
        """Say whether a test runner would call this function. `head` is its text down to the line of its name."""
        if _starts_a_line(self.fixture_annotation_pattern, head):
            return False
        return bool(re.match(self.test_name_pattern, name)) or _starts_a_line(self.test_annotation_pattern, head)


def _starts_a_line(pattern: str, text: str) -> bool:
    return bool(pattern and re.search(rf"(?m)^\s*(?:{pattern})", text))


def shared_path_depth(one: str, other: str) -> int:
    """Return how many leading components two paths share."""
    return len(commonprefix([one.split("/"), other.split("/")]))


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold `path`, nearest first, each ending in a slash. The last, the workspace, is empty."""
    while path:
        path = path.rpartition("/")[0]
        yield f"{path}/" if path else ""
