"""Describes PHP."""

from ctxls.code.languages.common.collection_methods import USUAL_NAMES
from ctxls.code.languages.common.include_paths import find_included
from ctxls.code.languages.language import Language

# An array has no methods. These are of the classes that a doc comment may describe as `Foo[]` or `iterable<Foo>`:
# those of SPL, and the collections of Doctrine and Laravel.
_COLLECTIONS = USUAL_NAMES._replace(
    element="dequeue find findFirst first get last max min next pop shift",
    elements="concat filter reject reverse skip slice sort splice take toArray values where",
    visiting="all count each every flatMap groupBy map some sum",
    scalar="indexOf join",
    value="get pop remove",
)

# Library classes that commonly pass on the calls that they have no method for.
_FORWARDING = r"Mock|Stub|Proxy|Prophecy|Facade|Model|Authenticatable|User|Pivot|Relation|Builder|Resource|Closure"

PHP = Language(
    "php",
    (".php", ".phtml"),
    reader=f"{__name__}.declarations:PhpReader",
    find_module=find_included,
    special_prefixes=("__",),
    constructors=("__construct",),
    call_operator="__invoke",
    nominal_type_pattern=rf"(?!.*({_FORWARDING}))[A-Z]\w\w+",
    forwarding_methods=("__call", "__callStatic"),
    collection_member=_COLLECTIONS.member,
    test_annotation_pattern=r"#\[([\w.:]*[.:])?\w*Test\b",
    test_path_pattern=r"[a-z]Tests?\.php$|(^|/)test/.*\.php$",
)
