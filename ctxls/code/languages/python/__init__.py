"""Describes Python, and Jupyter notebooks of it."""

import builtins
from dataclasses import replace

from ctxls.code.languages.common.collection_methods import CollectionMethods
from ctxls.code.languages.facts import Definition
from ctxls.code.languages.language import Language
from ctxls.code.languages.python.module_resolution import find_module, find_submodule

_COLLECTIONS = CollectionMethods(
    element="pop popleft get __next__",
    elements="copy reverse sort __copy__ __iter__ __reversed__",
    scalar="count index",
    value="get pop setdefault",
    values="values",
    keys="keys",
    pairs="items",
    copy="copy __copy__",
)


def _display_signature(definition: Definition) -> str:
    is_property = definition.kind == "property" and definition.signature.startswith(("def ", "async def "))
    return f"@property {definition.signature}" if is_property else definition.signature


# Library types that an object may have without inheriting from them: protocols, wrappers and stand-ins.
_OPEN_TYPES = (
    r"Supports|Abstract|Async|Mutable|.*(Mock|Proxy|Lazy|Wrapper|Manager)|(object|type|Type|Any|Generic|ABC|InitVar)$|"
    r".*(able|ator|IO|Like|Protocol|Mapping|Sequence|Set|Sized|Container|Collection|Namespace|Module|ModuleType)$"
)

PYTHON = Language(
    "python",
    (".py", ".pyi", ".pyw"),
    reader=f"{__name__}.declarations:PythonReader",
    find_module=find_module,
    find_submodule=find_submodule,
    wildcard_skips=lambda name: name.startswith("_"),
    folder_module="__init__",
    dotted_imports=True,
    builtins=frozenset(name for name in dir(builtins) if name != "_"),
    special_prefixes=("__",),
    constructors=("__init__", "__new__"),
    call_operator="__call__",
    index_operators=("__getitem__",),
    next_methods=("__next__",),
    iterator_methods=("__iter__",),
    iterates_keys=True,
    nominal_type_pattern=rf"(?!{_OPEN_TYPES})\w+",
    forwarding_methods=("__getattr__", "__getattribute__"),
    collection_member=_COLLECTIONS.member,
    fixture_annotation_pattern=r"@.*\bfixture\b",
    fixture_file="conftest.py",
    test_path_pattern=r"(^|/)(test_[^/]*|tests|conftest)\.py$",
    generated_path_pattern=r"_pb2(_grpc)?\.pyi?$",
    display_signature=_display_signature,
    library_path_pattern=r"(?:site|dist)-packages|lib/python[\d.]*",
    traceback_heading="Traceback",
    innermost_last_pattern=r"most recent call last|\.py\b",
)
NOTEBOOK = replace(
    PYTHON,
    name="ipynb",
    suffixes=(".ipynb",),
    reader=f"{__name__}.notebooks:NotebookReader",
    family=PYTHON.name,
    dotted_imports=False,
)
