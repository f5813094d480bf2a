"""Questions to the world, each noted as a read. This is also the `Layout` that module rules are given."""

from typing import Any

from ctxls.code.graph.resolution.answer_cache import Memory
from ctxls.code.graph.resolution.world import World, kind_read, meaning_read, path_read
from ctxls.code.languages import Language, language_of
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import MANIFEST, SHARED, rank

_MOST_HOLDERS = 16


class Questions(Memory):
    def __init__(self, world: World) -> None:
        super().__init__()
        self.world = world

    def kind(self, path: str, key: str) -> str | None:
        self.reads.append(kind_read(path, key))
        if key[:1] != SHARED:  # the parser supplies an empty name where one is missing
            return self.world.interface(path).kinds.get(key)
        return max(sorted({holder.kind for holder in self.world.holders(key)}), key=rank, default=None)

    def meanings(self, path: str, key: str) -> list[tuple[str, Expr]]:
        """Each with the file in whose terms it is written."""
        self.reads.append(meaning_read(path, key))
        if key[:1] != SHARED:
            meaning = self.world.interface(path).meanings.get(key)
            return [] if meaning is None else [(path, meaning)]
        paths = [holder.path for holder in self.world.holders(key) if holder.has_meaning][:_MOST_HOLDERS]
        return [(each, self.world.interface(each).meanings[key]) for each in paths]

    def exists(self, path: str) -> bool:
        self.reads.append(path_read(path))
        return self.world.exists(path)

    def has_folder(self, path: str) -> bool:
        self.reads.append(path_read(f"{path}/"))
        return self.world.has_folder(path)

    def ending(self, tail: str) -> list[str]:
        self.reads.append(path_read(tail))
        return self.world.ending(tail)

    def manifest(self, path: str) -> Any:
        return next((meaning[0] for _, meaning in self.meanings(path, MANIFEST)), None)


def home(path: str, key: str) -> str:
    """A shared key, `/go:shop.Cart`, belongs to no one file. Its home is its language's suffix, `.go`."""
    return f".{key[1 : key.index(':')]}" if key[:1] == SHARED else path


def language(path: str) -> Language:
    found = language_of(path)
    assert found is not None, "only code has expressions"
    return found
