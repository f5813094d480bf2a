"""A `Scope` says where a reader is in a file: which local names are visible, and what a new definition belongs to."""

from dataclasses import dataclass, field

from ctxls.code.languages.expressions import DEF, UNKNOWN, Expr
from ctxls.code.languages.facts import CLASSES, SHARED


@dataclass(slots=True)
class Scope:
    parent: "Scope | None" = None
    prefix: str = ""  # what the keys of the definitions here start with
    qualifier: str = ""  # what their qualified names start with
    index: int = -1  # the position of the enclosing definition in `Facts.definitions`
    context: str = ""  # names the list of places where a name that is not local is looked up
    owner: Expr = UNKNOWN  # the class of `self` or `this`
    key: str = ""  # the definition's key, in a scope that `Reader.define` returned
    literal_owner: Expr = UNKNOWN  # the variable whose object literal is being read
    return_type: Expr = UNKNOWN  # what the function is declared to return
    in_function: bool = False
    in_class: bool = False  # directly in the class's body, and not in one of its methods
    names: dict[str, Expr] = field(default_factory=dict)  # the local names and their values
    declared_types: dict[str, Expr] = field(default_factory=dict)  # written types, which no assignment changes
    nonlocals: tuple[str, ...] = ()  # names that are assigned here but belong to a scope around it
    results: list[Expr] = field(default_factory=list)  # the values of the function's `return` statements
    yields: list[Expr] = field(default_factory=list)

    def block(self) -> "Scope":
        """Return a new scope for local names, in the same function."""
        return Scope(
            self,
            self.prefix,
            self.qualifier,
            self.index,
            self.context,
            self.owner,
            return_type=self.return_type,
            in_function=True,
            results=self.results,
            yields=self.yields,
        )

    def inside(self, key: str, qualname: str, kind: str, index: int) -> "Scope":
        """Return the scope inside a definition. What a function defines is never shared with other files."""
        in_class = kind in CLASSES
        in_function = not in_class and kind != "namespace"
        prefix = f"{key.removeprefix(SHARED) if in_function else key}."
        owner = (DEF, key) if in_class else self.owner
        return Scope(
            self, prefix, f"{qualname}.", index, self.context, owner, key, in_function=in_function, in_class=in_class
        )

    def scope_of(self, name: str) -> "Scope | None":
        """Return the innermost scope in which `name` is a local, if there is one."""
        scope: Scope | None = self
        while scope is not None and name not in scope.names:
            scope = scope.parent
        return scope

    def find(self, name: str) -> Expr | None:
        """Return the value of the local `name`, or None if there is no such local."""
        scope = self.scope_of(name)
        return scope.names[name] if scope else None
