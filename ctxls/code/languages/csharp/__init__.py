"""Describes C#."""

from ctxls.code.languages.common.collection_methods import CollectionMethods
from ctxls.code.languages.csharp.global_usings import MANIFESTS, find_module
from ctxls.code.languages.language import Language
from ctxls.code.languages.overloads import OverloadRules, conversion_table

SYSTEM = frozenset(
    "Object String StringBuilder Console Math Convert Array Enum Guid DateTime DateTimeOffset TimeSpan Environment "
    "Activator GC Task ValueTask Thread Interlocked Volatile Monitor Debug Enumerable File Directory Encoding Regex "
    "Assert CultureInfo List Dictionary HashSet Exception ArgumentException ArgumentNullException "
    "ArgumentOutOfRangeException InvalidOperationException NotSupportedException NotImplementedException nameof".split()
)

_COLLECTIONS = CollectionMethods(
    element="Dequeue ElementAt Find FindLast First FirstOrDefault Last LastOrDefault Max Min Peek Pop Single "
    "SingleOrDefault",
    elements="AsEnumerable Clone Concat Distinct OrderBy OrderByDescending Reverse Skip Slice Sort Take ThenBy ToArray "
    "ToList Where",
    visiting="All Any Count FindIndex ForEach GroupBy Select SelectMany Sum",
    scalar="IndexOf",
    value="GetOrAdd GetValueOrDefault",
    values_property="Values",
)

_REALS = "float double decimal"
_OVERLOADS = OverloadRules(
    conversion_table(
        bool="",
        string="",
        char=f"int long {_REALS}",
        int=f"long {_REALS}",
        long=_REALS,
        float="double",
        double="",
        decimal="",
    ),
    never_null=frozenset(),  # a nullable type is read as the type itself
    open_conversions=True,
)

CSHARP = Language(
    "csharp",
    (".cs",),
    reader=f"{__name__}.declarations:CSharpReader",
    find_module=find_module,
    manifests=MANIFESTS,
    builtins=SYSTEM,
    implicit_self=True,
    open_namespaces=True,
    extensions=True,
    overloads=_OVERLOADS,
    nominal_type_pattern=r"(?!(Object|ValueType|Nullable|T[A-Z]\w*|[A-Z]\d?)$)[A-Z]\w*",
    collection_member=_COLLECTIONS.member,
    test_name_pattern=r"test|(Test|Benchmark)(?![a-z])",
    test_annotation_pattern=r"\[([\w.:]*[.:])?(\w*Test(Case|Method)?|Fact|Theory)\b",
    test_path_pattern=r"[a-z]Tests?\.cs$",
)
