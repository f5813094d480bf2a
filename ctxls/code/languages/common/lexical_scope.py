"""Where a reader stands in a file: the local names in sight, and what a new definition would belong to."""

from dataclasses import dataclass, field

from ctxls.code.languages.expressions import UNKNOWN, Expr


@dataclass(slots=True)
class Scope:
    parent: "Scope | None" = None
    prefix: str = ""  # of the keys defined here
    qualifier: str = ""  # of their qualified names
    index: int = -1  # of the enclosing definition
    context: str = ""  # names the places where what is not local is looked up
    owner: Expr = UNKNOWN  # the class of the receiver
    literal: Expr = UNKNOWN  # the variable whose initial value is being read
    expected: Expr = UNKNOWN  # what the function is declared to return
    local: bool = False  # within a function
    in_class: bool = False  # directly
    names: dict[str, Expr] = field(default_factory=dict)
    declared: dict[str, Expr] = field(default_factory=dict)  # types that no assignment changes
    outer: tuple[str, ...] = ()  # names that are assigned here but belong to a scope around it
    results: list[Expr] = field(default_factory=list)  # what the function returns
    yields: list[Expr] = field(default_factory=list)

    def block(self) -> "Scope":
        """A scope for local names, in the same function."""
        return Scope(
            self,
            self.prefix,
            self.qualifier,
            self.index,
            self.context,
            self.owner,
            expected=self.expected,
            local=True,
            results=self.results,
            yields=self.yields,
        )

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope is not None and name not in scope.names:
            scope = scope.parent
        return scope
